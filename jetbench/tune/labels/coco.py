"""True boxes from COCO JSON."""

import collections
import json
import math
from typing import Any, Dict, List, Optional, Sequence

from jetbench.compat import Json
from jetbench.tune.labels.naming import places_of


def from_coco(text: str, files: Optional[Sequence[str]]) -> Json:
    """Arrays have no names, so they are its images in order. Raises ValueError with the fault."""
    try:
        coco = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"it is cut short or not JSON ({error})") from None
    if not (isinstance(coco, dict) and {"images", "annotations"} <= set(coco)):
        raise ValueError("it is JSON, but lacks COCO's `images` and `annotations`")
    try:
        return _labels(coco, files)
    except KeyError as key:
        raise ValueError(f"an image, an annotation or a category in it lacks {key}") from None
    except (TypeError, AttributeError, ArithmeticError):
        raise ValueError("an image or an annotation in it has a value of the wrong kind") from None


def _labels(coco: Json, files: Optional[Sequence[str]]) -> Json:
    images: List[Any] = coco["images"]
    by_image: Dict[str, List[Json]] = collections.defaultdict(list)
    for annotation in coco["annotations"]:
        by_image[str(annotation["image_id"])].append(annotation)
    if files:
        places = places_of(files, [image["file_name"] for image in images])
        images = [None if place is None else images[place] for place in places]
    categories = {int(each["id"]) for each in coco.get("categories") or ()}
    categories |= {int(each["category_id"]) for each in coco["annotations"]}
    return {
        "count": len(images),
        "categories": sorted(categories),
        "images": [image and _truth(image, by_image[str(image["id"])]) for image in images],
    }


def _truth(image: Json, annotations: List[Json]) -> Json:
    """With corners as shares of the image."""
    width, height, corners = float(image["width"]), float(image["height"]), []
    for each in annotations:
        if len(each["bbox"]) != 4 or not all(math.isfinite(float(n)) for n in each["bbox"]):
            raise ValueError(f"a bbox of image {image['id']} is not four numbers")
        left, top, wide, tall = map(float, each["bbox"])
        corners.append([left / width, top / height, (left + wide) / width, (top + tall) / height])
    return {
        "corners": corners,
        "ids": [int(each["category_id"]) for each in annotations],
        "crowd": [bool(int(each.get("iscrowd") or 0)) for each in annotations],
    }
