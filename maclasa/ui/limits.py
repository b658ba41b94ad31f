"""What one visitor may ask for, on the page and over HTTP."""

MAX_COUNT = 16
MAX_PASSAGE_CHARACTERS = 6000
MAX_SENTENCE_CHARACTERS = 500
MAX_ENCODED = 64
MAX_TAUGHT = 3
MAX_EXAMPLES = 200  # Of one aspect. They are encoded again for each request.
MAX_TAUGHT_CHARACTERS = 40_000  # Of all examples together.
MAX_FILE_BYTES = 1_000_000
RUNNING = 32  # Requests that take turns at the model.
WAITING = 32  # Requests in the queue behind those.
SESSIONS = 64  # Gradio keeps the last inputs and outputs of this many pages. None needs them.
