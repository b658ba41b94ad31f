"""The model card. Its figures, limits and credits are the manual's own sections."""

import re

from huggingface_hub import ModelCardData

from maclasa.bundled import bundled
from maclasa.checkpoint.locate import locate
from maclasa.checkpoint.manifest import MANIFEST_NAME, Manifest, read_manifest

_CARD = """---
{metadata}
---

# MacLaSa

Weights for the `maclasa` package, which steers text through a latent space: it writes text with
chosen attributes, and rewrites text at 20 levels of sentiment. Mark its output as machine-written.

```python
from maclasa import MacLaSa

model = MacLaSa.from_pretrained("{repository}")
```

## Aspects

{aspects}

## How well it works

{figures}

## Limits

{limits}

## Terms

These terms and the credits below are those of the checkpoint that ships with the package. They
hold for every checkpoint trained from it. Other training data has its own.

{terms}

## Model-written corpora

{own}

## Public corpora

{public}
"""
_UNMEASURED = (
    "These are not the weights that ship with the package, and no figures were measured for them. "
    "`maclasa evaluate` measures some."
)


def model_card(manifest: Manifest, repository: str) -> str:
    is_shipped = manifest.parts == read_manifest(locate(None) / MANIFEST_NAME).parts
    metadata = ModelCardData(
        language="en",
        library_name="maclasa",
        license="other",
        license_name="non-commercial",
        license_link="LICENSE-WEIGHTS",
        base_model=[b.name for b in manifest.architecture.backbones if b.revision] or None,
        pipeline_tag="text-generation",
    )
    aspects = (
        f"- {_plain(name)}: {_plain(', '.join(labels))}"
        + (f" (taught; its examples are in `{MANIFEST_NAME}`)" if name in manifest.taught else "")
        for name, labels in manifest.labels.items()
    )
    return _CARD.format(
        metadata=metadata.to_yaml(),
        repository=repository,
        aspects="\n".join(aspects),
        figures=_section("README.md", "How well it works") if is_shipped else _UNMEASURED,
        limits=_section("README.md", "Limits"),
        terms=_section("docs/data.md", "Terms"),
        own=_section("docs/data.md", "Our corpora"),
        public=_section("docs/data.md", "Public corpora"),
    )


def _section(page: str, heading: str) -> str:
    """Without the pictures and links, which lead nowhere on the Hub."""
    text = bundled(page).read_text(encoding="utf-8").split(f"\n## {heading}\n")[1].split("\n## ")[0]
    return re.sub(r"\[([^]]*)]\([^)]*\)", r"\1", re.sub(r"!\[.*\n", "", text)).strip()


def _plain(text: str) -> str:
    """A user's words stay text in Markdown."""
    return re.sub(r"([^\w\s,-])", r"\\\1", text)
