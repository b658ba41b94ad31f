"""What the writer's last stage learns from: marked drafts for one opening and one request."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

from pydantic import BaseModel, Field, ValidationError

from maclasa import options
from maclasa.data.rows import read_rows
from maclasa.errors import DataError, one_line
from maclasa.specs import Aspect
from maclasa.training.recipe import MAX_ROW_CHARACTERS

GOOD_MARK, BEST_MARK = 2, 3
Text = Annotated[str, Field(min_length=1, max_length=MAX_ROW_CHARACTERS)]


@dataclass(frozen=True)
class Preference:
    prompt: str
    attributes: dict[str, str]
    text: str  # A model answer.
    marks: dict[str, int]  # Of each draft, from 0 for nonsense to BEST_MARK.


class _Fields(BaseModel):
    prompt: str = ""
    attributes: dict[str, str]
    text: Text
    drafts: dict[Text, Annotated[int, Field(ge=0, le=BEST_MARK)]] = Field(min_length=1)


def read_preferences(path: Path, aspects: Mapping[str, Aspect]) -> list[Preference]:
    labels = {name: list(aspect.labels) for name, aspect in aspects.items()}
    preferences = []
    for row in read_rows(path):
        try:
            fields = _Fields.model_validate(row.fields)
        except ValidationError as error:
            raise DataError(f"{row.place}: {one_line(error)}") from error
        if not all(text.startswith(fields.prompt) for text in (fields.text, *fields.drafts)):
            raise DataError(f"{row.place}: every text must start with the prompt.")
        with row.naming_place():
            attributes = options.attributes(fields.attributes, labels)
        preferences.append(Preference(fields.prompt, attributes, fields.text, fields.drafts))
    return preferences
