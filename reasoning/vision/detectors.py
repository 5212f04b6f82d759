"""Object detectors, which give a scene graph its boxes."""

from dataclasses import dataclass
from itertools import pairwise

import torch
from PIL import Image
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_weights

from kb.errors import KbvqaError
from kb.pretrained import device, load_model
from reasoning.vision.backbones import IMAGENET, to_tensor


@dataclass(frozen=True)
class Detections:
    """Objects, best first."""

    box: Tensor
    """(objects, 4): left, top, right and bottom, from 0 to 1."""
    score: Tensor
    category: Tensor
    """Positions in `coco_categories()`."""
    feature: Tensor | None = None
    """(objects + 1, channels): the detector's own features of the whole image and of each box, if it has any."""


def coco_categories() -> list[str]:
    """The names that both detectors give, by category number."""
    from torchvision.models.detection import MaskRCNN_ResNet50_FPN_Weights

    return MaskRCNN_ResNet50_FPN_Weights.COCO_V1.meta["categories"]


class Detr:
    """DETR at 320 pixels: up to 11 objects that it is fairly sure of."""

    def __init__(self) -> None:
        from transformers import DetrForObjectDetection

        self.model = load_model(DetrForObjectDetection, "facebook/detr-resnet-50")
        _fold_batch_norms(self.model)
        self.model.to(memory_format=torch.channels_last)

    def __call__(self, image: Image.Image) -> Detections:
        from torchvision.ops import box_convert, nms

        output = self.model(to_tensor(image, 320, **IMAGENET))
        score, category = output.logits[0].float().cpu().softmax(dim=-1)[:, :-1].max(dim=-1)
        box = box_convert(output.pred_boxes[0].float().cpu(), "cxcywh", "xyxy").clamp(0, 1)
        keep = nms(box, score, iou_threshold=0.7)
        keep = keep[score[keep] > 0.5][:11]
        return Detections(box[keep], score[keep], category[keep])


def _fold_batch_norms(model: nn.Module) -> None:
    """Make each frozen batch normalisation part of the convolution before it."""
    for parent in list(model.modules()):
        for (_, conv), (name, norm) in pairwise(list(parent.named_children())):
            if isinstance(conv, nn.Conv2d) and hasattr(norm, "running_var"):
                own = norm.state_dict()
                statistics = own["running_mean"].float(), own["running_var"].float(), 1e-5
                conv.weight, conv.bias = fuse_conv_bn_weights(
                    conv.weight, None, *statistics, own["weight"], own["bias"]
                )
                setattr(parent, name, nn.Identity())


class MaskRcnn:
    """Mask R-CNN's best 35 boxes with their RoI features, as in the CTGR paper (eq. 1)."""

    SIZE = 448

    def __init__(self, trained: bool) -> None:
        from torchvision.models.detection import maskrcnn_resnet50_fpn

        options = {"min_size": self.SIZE, "box_detections_per_img": 35, "box_score_thresh": 0.0}
        try:
            with torch.random.fork_rng():
                torch.manual_seed(0)  # Untrained weights must be the same in every process.
                model = maskrcnn_resnet50_fpn(weights="COCO_V1" if trained else None, weights_backbone=None, **options)
        except OSError as error:
            raise KbvqaError(f"cannot download the weights of Mask R-CNN: {error}") from error
        model.roi_heads.mask_predictor = None
        self.model = model.to(device()).eval().requires_grad_(False)

    def __call__(self, image: Image.Image) -> Detections:
        model, heads = self.model, self.model.roi_heads
        images, _ = model.transform(list(to_tensor(image, self.SIZE, mean=(0,), std=(1,)).float()))
        maps = model.backbone(images.tensors)
        found = heads(maps, model.rpn(images, maps)[0], images.image_sizes)[0][0]
        boxes = torch.cat([found["boxes"].new_tensor([[0, 0, self.SIZE, self.SIZE]]), found["boxes"]])
        feature = heads.box_head(heads.box_roi_pool(maps, [boxes], images.image_sizes))
        return Detections(found["boxes"].cpu() / self.SIZE, found["scores"].cpu(), found["labels"].cpu(), feature.cpu())
