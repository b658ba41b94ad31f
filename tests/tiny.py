"""Random two-layer backbones and a recipe that trains on them in seconds."""

from itertools import islice
from pathlib import Path

import torch
import transformers
from tokenizers import ByteLevelBPETokenizer

from maclasa.data.rows import read_jsonl, to_jsonl
from maclasa.training.recipe import Recipe
from maclasa.training.recipe_file import check_recipe, read_keys

ROOT = Path(__file__).parents[1]
WRITER_CORPORA = ("topical", "everyday", "voices", "subjects", "news", "preferences")
RECIPE = """
[architecture]
encoder = {{ name = '{folder}/bert', lora_rank = 4 }}
writer = {{ name = '{folder}/llama', lora_rank = 4 }}
latent_size = 8
classifier_width = 8
mixture_components = 2
atlas_size = 12
slider = {{ editor = {{ name = '{folder}/bart', lora_rank = 4 }}, flow_steps = 2, flow_width = 8 }}

[aspects]
sentiment = {{ labels = ["negative", "positive"], graded = true }}
topic = {{ labels = ["world", "sports", "business", "scitech"] }}

[stages]
encoder = {{ steps = 8, batch_size = 8, learning_rate = 1e-2 }}
joint = {{ steps = 6, batch_size = 4, learning_rate = 1e-2, encoder_learning_rate = 1e-3 }}
classifiers = {{ steps = 20, batch_size = 16, learning_rate = 1e-2 }}
gan = {{ steps = 10, batch_size = 16, learning_rate = 1e-3 }}
writer = {{ steps = 10, batch_size = 4, learning_rate = 1e-2 }}

[preferences]
file = "{{data}}/preferences.jsonl"
adapter_share = 0.7
steps = 4
batch_size = 2
learning_rate = 1e-2

[slider]
ladders = "{{data}}/ladders.jsonl"
reviews = "{{data}}/reviews.jsonl"
flow = {{ steps = 4, batch_size = 16, learning_rate = 1e-3 }}
editor = {{ steps = 4, batch_size = 2, learning_rate = 1e-2 }}
critic = {{ steps = 3, batch_size = 2, learning_rate = 1e-2, ladders = 1 }}

[corpora.news]
file = "{{data}}/corpus.jsonl"
labels.topic = {{ column = "topic" }}
encoder = {{}}
writer = {{ balanced_rows = 64 }}

[corpora.opinions]
file = "{{data}}/corpus.jsonl"
labels.sentiment = {{ column = "sentiment" }}
encoder = {{ rows = 40 }}
flow = {{ graded = false }}

[held_out.news]
file = "{{data}}/corpus.jsonl"
labels.topic = {{ column = "topic" }}
"""


def copy_rows(corpus, path, count):
    rows = [
        row.fields for row in islice(read_jsonl(ROOT / "corpora" / f"{corpus}.jsonl.gz"), count)
    ]
    path.write_bytes(to_jsonl(rows))
    return rows


def build_assets(folder):
    rows = copy_rows("topical", folder / "corpus.jsonl", 120)
    copy_rows("ladders", folder / "ladders.jsonl", 12)
    copy_rows("preferences", folder / "preferences.jsonl", 6)
    copy_rows("reviews", folder / "reviews.jsonl", 8)
    (folder / "recipe.toml").write_text(RECIPE.format(folder=folder))

    bpe = ByteLevelBPETokenizer()
    bpe.train_from_iterator([row["text"] for row in rows], 600, special_tokens=["<|end|>"])
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=bpe._tokenizer, eos_token="<|end|>", pad_token="<|end|>"
    )
    shape = {"vocab_size": len(tokenizer), "hidden_size": 16, "bos_token_id": 0, "eos_token_id": 0}
    shape |= {"num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 32}
    bart = {"vocab_size": len(tokenizer), "d_model": 16, "decoder_start_token_id": 0}
    bart |= {"bos_token_id": 0, "eos_token_id": 0}
    for side in ("encoder", "decoder"):
        bart |= {f"{side}_layers": 2, f"{side}_attention_heads": 2, f"{side}_ffn_dim": 32}
    torch.manual_seed(0)
    for name, model in {
        "bert": transformers.BertModel(transformers.BertConfig(**shape)),
        "llama": transformers.LlamaForCausalLM(transformers.LlamaConfig(**shape)),
        "gpt2": transformers.GPT2LMHeadModel(transformers.GPT2Config(**shape)),
        "bart": transformers.BartModel(transformers.BartConfig(**bart)),
    }.items():
        model.save_pretrained(folder / name)
        tokenizer.save_pretrained(folder / name)
    return folder


def read_recipe(path, data, *overrides):
    return check_recipe(Recipe, read_keys(path, overrides), path, data)
