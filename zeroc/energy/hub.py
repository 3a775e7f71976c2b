"""Pretrained networks, from the Hugging Face hub or a folder. One that is not whole is refused."""

from typing import Any

import torch

from zeroc.core.errors import ModelError, first_line, some_of

#: The commit of each model that the package names, so that a new upload changes no answer.
REVISIONS = {
    "google/owlvit-base-patch32": "cbc355fb364588351c5d51c7f74465e8e7ec6f72",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
}


def pretrained(kind: str, source: str, unused: tuple[str, ...] = ()) -> tuple[Any, Any]:
    """Return a tokenizer, and a network of a class of ``transformers`` in float32.

    ``transformers`` makes up whatever a folder lacks: random weights, or a tokenizer that knows no word.
    Only the weights whose names start as one of ``unused`` may be missing.
    """
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    revision = REVISIONS.get(source)
    try:
        with torch.random.fork_rng(devices=[]):
            network, report = getattr(transformers, kind).from_pretrained(
                source, revision=revision, use_safetensors=True, output_loading_info=True, ignore_mismatched_sizes=True
            )
        tokenizer = transformers.AutoTokenizer.from_pretrained(source, revision=revision)
    except Exception as error:  # Each library under it has errors of its own, and tokenizers raises the base class.
        raise ModelError(f"cannot load {source}: {first_line(error)[:160]}") from error
    misfits = [each if isinstance(each, str) else each[0] for each in report["mismatched_keys"]]
    if lacking := sorted(name for name in (*report["missing_keys"], *misfits) if not name.startswith(unused)):
        raise ModelError(f"{source}: {len(lacking)} of its weights are missing or do not fit: {some_of(lacking[:2])}")
    if not all(weight.sum(dtype=torch.float32).isfinite() for weight in network.parameters()):
        raise ModelError(f"{source}: some of its weights are not finite")
    words = getattr(network.config, "text_config", network.config).vocab_size
    # A network's table of words may be padded past its tokenizer's.
    if not 0.9 * words <= len(tokenizer) <= words:
        raise ModelError(
            f"{source}: its tokenizer is missing or is another model's: it has {len(tokenizer)} tokens, not {words}"
        )
    return tokenizer, network.float().eval()
