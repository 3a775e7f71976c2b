"""Meshes and clouds in files, and as trimesh's objects. Only geometry is read, and no linked file is opened."""

import codecs
import io
import json
import re
import struct
from collections.abc import Callable, Iterator, Sequence
from itertools import chain
from typing import IO, Any, NamedTuple

import numpy as np

from zeroc.core.errors import InputError, first_line
from zeroc.core.files import decode
from zeroc.core.solid import Mesh, Solid
from zeroc.io.arrays import MOST_BYTES
from zeroc.io.clouds import points_in
from zeroc.io.image import Failure, Numbers
from zeroc.io.volumes import check_count, mesh, solids_in

Arrays = tuple[np.ndarray, np.ndarray]
_NO_FACES = np.zeros((0, 3), np.int64)
#: A polygon of more corners than this is cut into a fan, whatever its shape.
_MOST_CORNERS = 500
_MIXED = "its faces differ in their numbers of corners; export it as ASCII, or with triangles only"


def _joined(given: Any) -> Arrays:
    """Return the vertices and triangles of a mesh or a cloud; or those of a scene, node by node, where it puts them."""
    if not hasattr(given, "geometry"):
        faces = getattr(given, "faces", _NO_FACES)
        return np.asarray(given.vertices).reshape(-1, 3), np.asarray(faces).reshape(-1, 3)
    placed = [given.graph[node] for node in given.graph.nodes_geometry]
    order = {name: number for number, name in enumerate(given.geometry)}
    pieces = [(move, _joined(given.geometry[name])) for move, name in sorted(placed, key=lambda each: order[each[1]])]
    check_count(sum(len(own) for _, (own, _) in pieces), "vertices")
    check_count(sum(len(own) for _, (_, own) in pieces), "triangles")
    if any(len(own) and own.max() >= len(points) for _, (points, own) in pieces):
        raise InputError("the mesh is broken: a face names a vertex that its piece lacks")
    moved = [Mesh(points @ move[:3, :3].T + move[:3, 3], own) for move, (points, own) in pieces]
    return Mesh.joined(moved or [Mesh(np.zeros((0, 3)), _NO_FACES)])


def _loaded(content: bytes, kind: str) -> Arrays:
    """Give trimesh the bytes alone, so that it has no folder or address in which to look for more."""
    import trimesh

    return _joined(trimesh.load_scene(io.BytesIO(content), kind, process=False, skip_materials=True))


def _ears(corners: np.ndarray) -> Iterator[list[int]]:
    """Cut a flat polygon of (n, 3) corners into triangles that lie within it, as those of a fan may not."""
    normal = np.cross(corners - corners[0], np.roll(corners, -1, 0) - corners[0]).sum(0)
    left = list(range(len(corners)))
    while len(left) > 2:
        for place in range(len(left)):
            ear = [left[place - 2], left[place - 1], left[place]]
            own = corners[ear]
            sides = np.cross(np.roll(own, -1, 0) - own, corners[left, None] - own) @ normal
            holds_another = ((sides >= 0).all(1) & (corners[left, None] != own).any(2).all(1)).any()
            if sides[place, 0] >= 0 and not holds_another:
                break
        yield ear
        left.remove(ear[1])


def _triangles(vertices: np.ndarray, corners: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Cut up polygons of some ``sizes``, whose ``corners`` follow one another. Only convex ones become fans."""
    if len(sizes) and (sizes.min() < 3 or corners.min() < 0 or corners.max() >= len(vertices)):
        raise InputError("the mesh is broken: a face has under three vertices, or names one that is not there")
    found = [_NO_FACES]
    for size in np.unique(sizes).tolist():
        polygons = corners[(np.cumsum(sizes) - sizes)[sizes == size, None] + np.arange(size)]
        fans = np.stack(np.broadcast_arrays(polygons[:, :1], polygons[:, 1:-1], polygons[:, 2:]), -1)
        if 3 < size <= _MOST_CORNERS:
            normals = np.cross(*(vertices[fans[..., n]] - vertices[fans[..., 0]] for n in (1, 2)))
            for number in np.flatnonzero(((normals * normals.sum(1, keepdims=True)).sum(2) < 0).any(1)):
                fans[number] = polygons[number][list(_ears(vertices[polygons[number]]))]
        found.append(fans.reshape(-1, 3))
    return np.concatenate(found)


def _cut_up(vertices: np.ndarray, polygons: Sequence[Any] | np.ndarray) -> Arrays:
    """Make a mesh of polygons, each a row of its corners' numbers."""
    if isinstance(polygons, np.ndarray) and polygons.ndim == 2:
        corners, sizes = polygons.ravel(), np.full(len(polygons), polygons.shape[1])
    else:
        corners, sizes = np.array(list(chain.from_iterable(polygons))), np.array(list(map(len, polygons)))
    return vertices, _triangles(vertices, corners.astype(np.int64), sizes)


def _ascii(content: bytes) -> bytes:
    """Return a text whose keywords and numbers are ASCII. Its names and comments may be in any code page."""
    is_wide = b"\0" in content[:4]
    return decode(content).encode() if is_wide or b"\n" not in content else content.removeprefix(codecs.BOM_UTF8)


def _obj(content: bytes) -> Arrays:
    """trimesh would split and reorder the vertices by material, and count a negative number from the file's end."""
    text = re.sub(rb"\\\r?\n", b" ", _ascii(content))
    points, faces = (re.findall(rb"\n[ \t]*%b[ \t]([^#\n]*)" % kind, b"\n" + text) for kind in (b"v", b"f"))
    check_count(len(points), "vertices")
    check_count(len(faces), "faces")
    vertices = np.loadtxt(points, usecols=range(3), ndmin=2) if points else np.zeros((0, 3))
    if not faces:
        return vertices, _NO_FACES
    # A NaN ends each face.
    numbers = np.fromstring(re.sub(rb"/\S*", b"", b" nan ".join([*faces, b""])), sep=" ")
    sizes = np.diff(np.flatnonzero(np.isnan(numbers)), prepend=-1) - 1
    corners = numbers[~np.isnan(numbers)].astype(np.int64)
    if (corners < 0).any():
        is_vertex = np.equal(re.findall(rb"(?m)^[ \t]*([vf])[ \t]", text), b"v")
        corners = np.where(corners < 0, corners + 1 + np.cumsum(is_vertex)[~is_vertex].repeat(sizes), corners)
    return vertices, _triangles(vertices, corners - 1, sizes)


def _stl(content: bytes) -> Arrays:
    stated = int.from_bytes(content[80:84], "little")
    if len(content) == 84 + 50 * stated:
        check_count(3 * stated, "vertices")
        return _loaded(content, "stl")
    if b"endsolid" not in content[-1024:].replace(b"\0", b"").lower():
        raise InputError("not a whole STL file: it is cut short, or is not as long as its header says")
    return _loaded(_ascii(content), "stl")


def _check_whole(rows: int, vertices: int, faces: int) -> None:
    if rows < vertices + faces:
        raise InputError(f"the file is cut short: its header promises {vertices:,} vertices and {faces:,} faces")


def _ply(content: bytes) -> Arrays:
    """The polygons are taken as trimesh has parsed them, before it makes a fan of each."""
    from trimesh.exchange.ply import load_ply

    is_binary = re.match(rb"ply\s+format binary", content)
    content = content if is_binary else re.sub(rb"\n\s*\n", b"\n", _ascii(content))
    header, _, body = content.partition(b"end_header")
    counts = {name.decode(): int(count) for name, count in re.findall(rb"element +(\w+) +(\d+)", header)}
    for name, count in counts.items():
        check_count(count, f"of the element {name}")
    if not is_binary:
        _check_whole(body.rstrip().count(b"\n"), counts.get("vertex", 0), counts.get("face", 0))
    try:
        found = load_ply(io.BytesIO(content), fix_texture=False, skip_materials=True)
    except ValueError as error:
        if is_binary and "length" in str(error):
            raise InputError(f"not a whole PLY file: it is cut short, or {_MIXED}") from error
        raise
    vertices = np.asarray(found.get("vertices", np.zeros((0, 3))), float)
    if not counts.get("face"):
        return vertices, _NO_FACES
    face = found["metadata"]["_ply_raw"]["face"]
    polygons = face["data"]["vertex_index" if "vertex_index" in face["properties"] else "vertex_indices"]
    if is_binary and np.ptp(polygons["f0"]):
        raise InputError(f"the PLY file is not read: {_MIXED}")
    return _cut_up(vertices, polygons["f1"] if is_binary else polygons)


def _off(content: bytes) -> Arrays:
    text = re.sub(rb"#.*", b"", _ascii(content))
    if not (header := re.search(rb"OFF\s*(\d+)\s+(\d+).*", text)):
        raise InputError("not a whole OFF file: it does not begin with OFF and its numbers of vertices and faces")
    vertices, faces = map(int, header.groups())
    check_count(vertices, "vertices")
    check_count(faces, "faces")
    rows = [row for row in map(bytes.split, text[header.end() :].splitlines()) if row]
    _check_whole(len(rows), vertices, faces)
    points = np.array([row[:3] for row in rows[:vertices]], float).reshape(vertices, 3)
    # A colour may follow the corners.
    return _cut_up(points, [[int(row[1 + n]) for n in range(int(row[0]))] for row in rows[vertices:][:faces]])


def _glb(content: bytes) -> Arrays:
    total, length = struct.unpack_from("<II", content, 8)
    if total > len(content):
        raise InputError(f"the file is cut short: its header promises {total:,} bytes")
    header = json.loads(content[20 : 20 + length])
    if any(not each.get("uri", "data:").startswith("data:") for each in header.get("buffers", ())):
        raise InputError("its geometry is in a linked file, which is never opened; export it as one GLB")
    if packed := [name for name in header.get("extensionsRequired", ()) if name.endswith("_compression")]:
        raise InputError(f"its geometry is packed with {packed[0]}; export it without compression")
    check_count(sum(each["count"] for each in header.get("accessors", ())) // 8, "vertices or so")
    return _loaded(content, "glb")


def _xyz(content: bytes) -> Arrays:
    return points_in(decode(content)), _NO_FACES


class _MeshFormat(NamedTuple):
    name: str
    suffixes: str
    #: What its first bytes match, whatever the file is called.
    mark: bytes
    read: Callable[[bytes], Arrays]


_FORMATS = (
    _MeshFormat("OBJ", ".obj", rb"((#|mtllib |[og] ).*\n|\s)*v +-?[\d.]+\S* +\S+ +\S+", _obj),
    _MeshFormat("STL", ".stl", rb"solid\b.*\s+facet normal", _stl),
    _MeshFormat("PLY", ".ply", rb"ply\s+format ", _ply),
    _MeshFormat("OFF", ".off", rb"C?OFF\s*\d+ +\d+ +\d+\s+-?\d*\.\d", _off),
    _MeshFormat("GLB", ".glb", rb"glTF", _glb),
    _MeshFormat("XYZ", ".xyz .xyzn .xyzrgb .pts", rb"(?!)", _xyz),
)
MESHES = tuple(suffix for each in _FORMATS for suffix in each.suffixes.split())


def mesh_format(head: bytes, suffix: str) -> _MeshFormat | None:
    """Go by the first bytes of a file, or else by its suffix."""
    marked = (each for each in _FORMATS if re.match(each.mark, head))
    return next(marked, None) or next((each for each in _FORMATS if suffix in each.suffixes.split()), None)


def _attempted(source: str, name: str, read: Callable[[], Arrays]) -> Solid | Failure:
    try:
        return mesh(source, *read())
    except InputError as error:
        return Failure(source, str(error))
    except IndexError as error:
        return Failure(source, f"the {name} is broken: it names something that is not there: {first_line(error)}")
    except Exception as error:  # trimesh's readers raise whatever their parsing meets.
        return Failure(source, f"not a whole {name}: {first_line(error) or type(error).__name__}")


def from_mesh_file(file: IO[bytes], source: str, known: _MeshFormat) -> Solid | Failure:
    """Read the one solid of a file."""
    if file.seek(0, io.SEEK_END) > MOST_BYTES:
        return Failure(source, "the file is over the limit of 1 GB; simplify it")
    file.seek(0)
    return _attempted(source, f"{known.name} file", lambda: known.read(file.read()))


def from_points_text(text: str, source: str) -> Solid | Failure:
    """Read a text of any name as a cloud."""
    return _attempted(source, "list of points", lambda: (points_in(text), _NO_FACES))


def is_trimesh(given: Any) -> bool:
    """Tell a mesh, a cloud, a scene or voxels of trimesh's, without importing it."""
    return any(each.__module__.startswith("trimesh.") for each in type(given).__mro__)


def from_trimesh(given: Any, source: str) -> Solid | Failure:
    """Read a ``Trimesh``, a ``PointCloud``, a ``Scene`` or a ``VoxelGrid``."""
    if hasattr(given, "encoding"):
        return next(solids_in(Numbers(source, np.asarray(given.matrix))))
    return _attempted(source, "mesh", lambda: _joined(given))


def mesh_file(suffix: str, points: np.ndarray, faces: np.ndarray | None, colours: np.ndarray | None = None) -> bytes:
    """Return the file of a mesh or a cloud. ``colours`` is (n, 3) bytes, for each vertex or point."""
    import trimesh

    if faces is None:
        made: Any = trimesh.PointCloud(points, colours)
    else:
        made = trimesh.Trimesh(points, faces, vertex_colors=colours, process=False)
    content = made.export(file_type=suffix.removeprefix("."))
    return content.encode() if isinstance(content, str) else content
