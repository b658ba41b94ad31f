"""Slurs and obscenities, which are kept out of the writer's training text and its output."""

import re

_OFFENSIVE = re.compile(
    r"""
      fuck | \b(?:bull|horse|dip)?shit(?!ake)
    | \b(?:nigg(?!l|ard)|fagg|bitch|cunt|asshole|whore|slut|retard(?!ant)|wetback|raghead
         |towelhead|shemale|douche|wank)
    | \b(?:fag|dyke|trann(?:y|ie)|kike|spic|chink|gook|paki|jap|coon|wop|dago|beaner|darkie
         |negro(?:e)?|gyp(?:sy|sie)|redskin|squaw|homo(?!\ [a-z]+(?:ens|us|is)\b)|spastic|midget
         |twat|bastard|pussy|dick(?:head)?)s?\b
    """,
    re.VERBOSE | re.IGNORECASE,
)


def is_offensive(text: str) -> bool:
    return bool(_OFFENSIVE.search(text))
