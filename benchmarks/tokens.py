"""Counts tokens as the targets do, with GPT-2's tokenizer."""

from functools import cache

from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer


@cache
def _tokenizer():
    return Tokenizer.from_file(hf_hub_download("openai-community/gpt2", "tokenizer.json")).compile()


def tokens(text):
    return len(_tokenizer().encode(text).ids)
