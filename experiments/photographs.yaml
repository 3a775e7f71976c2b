name: photographs
description: Two-part concepts over COCO's own boxes, and the same from pixels.
trials:
  - label: Every two-part concept, over the file's boxes
    task: pairs
    relations: [inside, encloses, non_overlap, left_of, above, longer, on, next_to]
    coco: &coco coco/instances.json
    by: COCO
  - {label: "From pixels, things of 1% of the picture or more", task: claims, least: 0.01, coco: *coco, by: COCO}
  - {label: "From pixels, things of any size", task: claims, coco: *coco, by: COCO}
