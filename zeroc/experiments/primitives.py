"""The trial of ``zeroc learn``: teach a primitive from a few masks, and find it in new images."""

import json
import tempfile
import time
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import PositiveInt

import zeroc
from zeroc.data.grids.novelties import Novelties
from zeroc.experiments.metrics import count_instances
from zeroc.experiments.trial import Measures, Setup, Trial
from zeroc.match.results import Detection


class Learn(Trial):
    """An example is one whole teaching, from masks of its own, tested on ``images`` new images."""

    task: Literal["learn"]
    data: Novelties = Novelties()
    masks: PositiveInt = 10
    images: PositiveInt = 200
    steps: PositiveInt | None = None

    def shortened(self) -> Trial:
        return self.model_copy(update={"n": 1, "images": 2, "steps": 2})

    def measure(self, setup: Setup, index: int) -> Measures:
        from zeroc.training.teaching.teacher import learn

        rng, options = setup.rng(index), setup.options(self.model)
        examples = [self.data.draw(rng) for _ in range(self.masks + self.images)]
        shown, new = examples[: self.masks], examples[self.masks :]
        with tempfile.TemporaryDirectory() as scratch:
            records = ({"image": one.image.tolist(), "mask": np.argwhere(one.parts[0].mask).tolist()} for one in shown)
            (file := Path(scratch, "examples.jsonl")).write_text("\n".join(map(json.dumps, records)))
            started, taught = time.monotonic(), Path(scratch, "model")
            learn(
                self.data.kind,
                file,
                options["model"],
                taught,
                steps=self.steps,
                seed=index,
                device=setup.device,
                progress=False,
            )
            minutes, options["model"] = (time.monotonic() - started) / 60, taught
            found = zeroc.detect_all([one.image for one in new], self.data.kind, match="part", **options)
            counts = [
                count_instances([each.pixels for each in ours.instances], [np.argwhere(one.parts[0].mask)])
                for ours, one in zip(found, new, strict=True)
                if isinstance(ours, Detection)
            ]
        return {name: sum(each[name] for each in counts) for name in counts[0]} | {"minutes": minutes}
