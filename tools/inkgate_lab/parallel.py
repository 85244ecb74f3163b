"""Spread work over all cores, and show how far it has got."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import cv2
from joblib import Parallel, delayed
from tqdm import tqdm

Result = TypeVar("Result")


def in_parallel(title: str, job: Callable[..., Result], arguments: Sequence[tuple[Any, ...]]) -> list[Result]:
    results = Parallel(n_jobs=-1, return_as="generator")(delayed(_on_one_core)(job, each) for each in arguments)
    return list(progress(title, results, total=len(arguments)))


def progress(title: str, steps: Any, **options: Any) -> Any:
    return tqdm(steps, f"{title:24}", ncols=100, mininterval=2, **options)


def _on_one_core(job: Callable[..., Result], arguments: tuple[Any, ...]) -> Result:
    cv2.setNumThreads(1)
    return job(*arguments)
