"""Lightning's DDP strategies, kept off the network when all processes are on one machine.

By default PyTorch's processes meet at a port that is open on every interface, with no password.
"""

import os
import socket
import uuid
from typing import Any

import torch.distributed
from lightning.fabric.strategies import DDPStrategy as FabricStrategy
from lightning.pytorch.strategies import DDPStrategy as TrainerStrategy

from kb.paths import cache_dir

MEETING = "KBVQA_MEETING_FILE"


def plan_meeting(nodes: int) -> None:
    """Name a file at which the processes that this one is about to start will meet."""
    if nodes == 1 and "LOCAL_RANK" not in os.environ:
        cache_dir().mkdir(parents=True, exist_ok=True)
        os.environ[MEETING] = str(cache_dir().absolute() / f"meeting-{uuid.uuid4().hex}")
        for name in ("GLOO_SOCKET_IFNAME", "NCCL_SOCKET_IFNAME"):
            os.environ.setdefault(name, socket.if_indextoname(1))  # The first interface is the loopback.


def _meet(strategy: Any) -> None:
    if MEETING in os.environ and not torch.distributed.is_initialized():
        size, backend = len(strategy.parallel_devices), "nccl" if strategy.root_device.type == "cuda" else "gloo"
        store = torch.distributed.FileStore(os.environ[MEETING], size)
        torch.distributed.init_process_group(backend, store=store, rank=strategy.local_rank, world_size=size)


class Evaluating(FabricStrategy):
    def setup_environment(self) -> None:
        _meet(self)
        super().setup_environment()


class Training(TrainerStrategy):
    def setup_environment(self) -> None:
        _meet(self)
        super().setup_environment()
