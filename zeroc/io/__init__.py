"""Files in and out: images, masks, COCO, recipes and model folders. Reading images imports no torch."""
