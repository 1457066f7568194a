"""How much matrix arithmetic a piece of work does, and how much the device could do."""

import math
import time
from collections.abc import Callable
from typing import Any

import torch
from torch.utils.flop_counter import FlopCounterMode, sdpa_flop_count

from ppbench.models.compute import device, linear


def matrix_flops_of(work: Callable[[], Any]) -> int:
    """In torch's products, convolutions and attention."""
    unknown_to_torch: dict[Any, Any] = {
        torch.ops.mkldnn._linear_pointwise: lambda x, weight, *_, **__: (
            2 * math.prod(x) * weight[0]
        ),
        torch.ops.aten._scaled_dot_product_flash_attention_for_cpu: (
            lambda query, key, value, *_, **__: sdpa_flop_count(query, key, value)
        ),
    }
    with FlopCounterMode(display=False, custom_mapping=unknown_to_torch) as counter:
        work()
    return int(counter.get_total_flops())


@torch.inference_mode()
def matrix_flops_a_second() -> float:
    """The best of a few large products: float32 on a CPU, half precision on a GPU."""
    size, dtype = (2048, torch.float32) if device().type == "cpu" else (16384, torch.float16)
    square, timings = torch.randn(size, size, dtype=dtype, device=device()), []
    for _ in range(5):
        start = time.perf_counter()
        linear(square, square)[0, 0].item()  # Reading a value waits for the GPU.
        timings.append(time.perf_counter() - start)
    return 2 * size**3 / min(timings)
