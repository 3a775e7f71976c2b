"""Telling the format of a file, and naming those that are known and are not read."""

import re
from typing import NamedTuple

#: How much of a file is looked at.
HEAD = 2048
PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".bmp", ".tif", ".tiff", ".webp", ".avif", ".heic", ".heif")
PICTURE_MARKS = {b"\x89PNG": "png", b"\xff\xd8\xff": "jpeg", b"GIF8": "gif", b"RIFF": "webp"}
VECTORS = (".svg", ".svgz", ".pdf")
HEIC = re.compile(rb"(?s).{4}ftyp(hei[cxms]|hev[cx]|m[is]f1.{4}(.{4}){0,4}hei[cx])")


class _Format(NamedTuple):
    what: str
    remedy: str
    suffixes: str
    #: What its first bytes match, whatever the file is called.
    mark: bytes = rb"(?!)"


_PNG, _GLB, _CSV = "export it as PNG", "export it as GLB", "save the grid as CSV"
_LABELS = "give the picture, with its labels in --parts"
_XML = rb"(\xef\xbb\xbf)?\s*(<[?!][^<]*)*"
_FORMATS = (
    _Format("a PostScript drawing", _PNG, ".eps .ps", rb"%!PS"),
    _Format("a JPEG XL picture", _PNG, ".jxl"),
    _Format("a Photoshop picture", _PNG, ".psd", rb"8BPS"),
    _Format("a Netpbm picture", _PNG, ".pbm .pgm .ppm .pnm"),
    _Format("a video", "export its frames as PNG", ".mp4 .mov .avi .mkv .webm"),
    _Format("a glTF mesh, whose buffers are other files,", _GLB, ".gltf"),
    _Format("an FBX, COLLADA, 3MF, USD or CAD model", _GLB, ".fbx .dae .3mf .usd .usdz .step .stp .iges .blend"),
    _Format("a PCD, LAS or E57 cloud", "export it as PLY", ".pcd .las .laz .e57", rb"# \.PCD|LASF"),
    _Format("a binvox or MagicaVoxel file", "save the voxels as .npy", ".binvox .vox", rb"#binvox"),
    _Format("an Excel workbook", _CSV, ".xls"),
    _Format("as an image, a Pascal VOC file", _LABELS, "", _XML + rb"<annotation[\s>]"),
    _Format("as an image, a YOLO file", _LABELS, "", rb"(?=.*\.0*[1-9])\d+( [01]\.\d+){4,} *\r?(\n|\Z)"),
    _Format("as an image, a LabelMe file", _LABELS, "", rb'(?s)\s*\{.*"shapes"\s*:\s*\[.*"points"\s*:'),
)


def vector_format(head: bytes, suffix: str) -> str | None:
    """Return ".pdf" or ".svg" if a file is one of those, by its first bytes or else by its name."""
    if head.startswith(b"%PDF"):
        return ".pdf"
    if re.match(_XML + rb"<svg\b", head) or suffix == ".svgz":
        return ".svg"
    return suffix if suffix in VECTORS else None


def unread_format(head: bytes, suffix: str) -> str | None:
    """Return a line that names the format of a file and says what to do, if it is one of those that are not read."""
    for known in _FORMATS:
        if suffix in known.suffixes.split() or re.match(known.mark, head):
            return f"{known.what} is not read; {known.remedy}"
    return None
