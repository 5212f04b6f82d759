"""Maximum spanning trees over the objects of a batch of images."""

import torch
from torch import Tensor


@torch.no_grad()
def box_affinity(box: Tensor) -> Tensor:
    """The generalised intersection over union of every two boxes, which still ranks boxes that do not touch.

    Shapes: box (images, objects, 4) -> (images, objects, objects), from -1 to 1.
    """
    a, b = box[:, :, None], box[:, None]
    inner, outer = torch.minimum(a, b), torch.maximum(a, b)

    def area(start: Tensor, end: Tensor) -> Tensor:
        width, height = (end[..., 2:] - start[..., :2]).clamp(min=0).unbind(-1)
        return width * height

    overlap, hull = area(outer, inner), area(inner, outer)
    union = area(a, a) + area(b, b) - overlap
    return overlap / union.clamp(min=1e-9) + union / hull.clamp(min=1e-9) - 1


@torch.no_grad()
def maximum_spanning_tree(score: Tensor, mask: Tensor) -> tuple[Tensor, Tensor]:
    """Prim's algorithm on all images at once, each tree growing from its image's first object.

    Of equal edges, the one to the earliest object wins, and then the one from the object that joined first.

    Args:
        score: (images, objects, objects), finite and symmetric.
        mask: (images, objects), false for the padding after an image's objects.

    Returns:
        `edge_index` from child to parent and `height`, as `HeightSchedule` takes them, over the objects numbered
        without padding. The height is the tree's depth less the object's.
    """
    image = torch.arange(len(mask), device=mask.device)
    best = torch.full_like(score[:, 0], -torch.inf)
    parent, depth = torch.zeros_like(mask, dtype=torch.long), torch.zeros_like(mask, dtype=torch.long)
    newest = torch.zeros_like(image)[:, None]
    waiting = mask
    for _ in range(mask.size(1) - 1):
        waiting = waiting.scatter(1, newest, False)
        offer = score[image, newest[:, 0]]
        better = waiting & (offer > best)
        best = torch.where(better, offer, best)
        parent = torch.where(better, newest, parent)
        depth = torch.where(better, depth.gather(1, newest) + 1, depth)
        newest = best.masked_fill(~waiting, -torch.inf).argmax(1, keepdim=True)
    number = mask.flatten().cumsum(0).view_as(mask) - 1
    edge_index = torch.stack([number, number.gather(1, parent)])[:, depth > 0]
    return edge_index, (depth.amax(1, keepdim=True) - depth)[mask]
