"""Meshes, clouds and voxels as inputs, under a model that needs no weights."""

import builtins
import json
import socket
import struct

import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.colors import to_rgb
from scipy.spatial import KDTree

import zeroc
from zeroc.core.cells import Cells
from zeroc.core.domain import Domain
from zeroc.core.media import SOLIDS
from zeroc.core.model import Model
from zeroc.core.proposer import Components
from zeroc.core.solid import UPS, Solid, SurfaceField, triangle_areas, upright_frame
from zeroc.figures.diagram import part_colour
from zeroc.figures.report import card
from zeroc.io import volumes
from zeroc.io.choice import read_any
from zeroc.io.coco import with_coco
from zeroc.io.inputs import read_images


class Halves(Domain):
    """Two cells, each an object: the upper half of a solid, and the lower."""

    kind = "halves"
    medium = SOLIDS

    def encode(self, image, background=None):
        samples = image.sample(2000)
        lower = (samples[:, 0] > (samples[:, 0].min() + samples[:, 0].max()) / 2).astype(int)
        position = np.array([samples[lower == n].mean(0) for n in (0, 1)])
        ones = np.ones(2)
        cells = Cells(ones[:, None], np.zeros((2, 3), int), np.arange(2), position, ones / 10, ones)
        return SurfaceField.of(image, cells, samples, lower)


MODEL = Model("halves", Halves(), [Components("Lump")])
LUMP = zeroc.Concept.from_dict({"name": "One", "parts": {"it": "Lump"}})
UPPER, LOWER = (trimesh.creation.box(bounds=[[0, low, 0], [2, low + 1, 1]]) for low in (3, 0))
BOTH = trimesh.util.concatenate([UPPER, LOWER])
POINTS = trimesh.sample.sample_surface(BOTH, 500, seed=0)[0]
CUBE = "".join(f"v {x} {y} {z}\n" for x, y, z in UPPER.vertices)


def read(given, medium=SOLIDS):
    (found,) = read_images([given], medium)
    return found


def saved(folder, name, content):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


@pytest.mark.parametrize("kind", ["obj", "stl", "stl_ascii", "ply", "off", "glb"])
def test_a_mesh_has_masks_over_its_own_vertices(tmp_path, kind):
    path = saved(tmp_path, f"a.{kind[:3].upper()}", BOTH.export(file_type=kind))
    vertices = BOTH.triangles.reshape(-1, 3) if "stl" in kind else BOTH.vertices
    upper, lower = zeroc.scene(path, MODEL).parts
    assert np.array_equal(upper.image, vertices)
    assert np.array_equal(upper.mask, vertices[:, 1] > 2) and np.array_equal(lower.mask, ~upper.mask)
    assert upper.box == pytest.approx((0, 3, 0, 2, 4, 1), abs=0.02)


@pytest.mark.parametrize("form", ["array", "columns", "transposed", "trimesh", "npy", "ply", "xyz", "csv", "german"])
def test_a_cloud_has_masks_over_its_own_points(tmp_path, form):
    rows = "".join(f"{x:.6f},{y:.6f},{z:.6f},255,0,0\r\n" for x, y, z in POINTS)
    np.save(tmp_path / "a.npy", POINTS.astype(np.float32))
    given = {
        "array": POINTS,
        "columns": np.hstack([POINTS, POINTS]),
        "transposed": POINTS.T,
        "trimesh": trimesh.PointCloud(POINTS),
        "npy": tmp_path / "a.npy",
        "ply": saved(tmp_path, "a.ply", trimesh.PointCloud(POINTS).export(file_type="ply")),
        "xyz": saved(tmp_path, "a.xyz", "500\n" + rows.replace(",", "\t")),
        "csv": saved(tmp_path, "a.csv", "\ufeffx,y,z,r,g,b\n" + rows),
        "german": saved(tmp_path, "b.xyz", rows.replace(",", ";").replace(".", ",")),
    }[form]
    (unnamed,) = read_any([given])
    assert isinstance(unnamed, Solid) and np.allclose(unnamed.array, POINTS, atol=1e-5)
    upper = zeroc.scene(given, MODEL).parts[0]
    assert np.array_equal(upper.mask, POINTS[:, 1] > 2)
    assert upper.box == pytest.approx((*POINTS[upper.mask].min(0), *POINTS[upper.mask].max(0)), abs=1e-5)


def test_voxels_have_masks_of_their_shape_and_up_may_be_any_axis():
    voxels = np.zeros((12, 14, 16), np.uint8)
    voxels[2:5, 3:6, 1:4] = voxels[2:5, 3:6, 10:15] = 255
    for up, box in (("z", (2, 3, 10, 4, 5, 14)), ("-z", (2, 3, 1, 4, 5, 3))):
        upper = zeroc.scene(voxels, MODEL, up=up).parts[0]
        assert upper.box == box and upper.mask.shape == voxels.shape and voxels[upper.mask].all()
    with pytest.raises(zeroc.ZeroCError, match='unknown --up "w"'):
        zeroc.scene(voxels, MODEL, up="w")


@pytest.mark.parametrize("up", UPS)
def test_the_upright_frame_is_a_rotation_whose_first_axis_points_down(up):
    frame = upright_frame(up)
    assert np.linalg.det(frame) == pytest.approx(1) and frame[0, "xyz".index(up[-1])] == (1 if "-" in up else -1)


@given(st.integers(0, 1000))
def test_samples_lie_on_the_surface_whatever_the_order_of_the_file(seed):
    rng = np.random.default_rng(seed)
    order = rng.permutation(len(BOTH.vertices))
    faces = np.roll(np.argsort(order)[BOTH.faces][rng.permutation(len(BOTH.faces))], seed, 1)
    own, mixed = Solid("", BOTH.vertices, faces=BOTH.faces), Solid("", BOTH.vertices[order], faces=faces)
    assert np.allclose(own.sample(200), mixed.sample(200))
    assert np.array_equal(Solid("", POINTS).sample(100), Solid("", rng.permutation(POINTS)).sample(100))
    filled = rng.random((4, 5, 6)) < 0.3
    solid = Solid("", filled)
    apart = KDTree(np.argwhere(filled)).query(solid.original(solid.sample(100)), p=np.inf)[0]
    assert np.allclose(apart, 0.5)


def test_an_obj_keeps_its_vertices_through_materials_textures_and_relative_numbers(tmp_path):
    text = "mtllib a.mtl\r\nv 9 9 9\r\nvt 0 0\r\nvn 0 1 0\r\n"
    for number, box in enumerate((UPPER, LOWER)):
        text += f"o part{number}\r\nusemtl m{number}\r\n" + "".join(
            f"v\t{x} {y} {z} 1 0 0\r\n" for x, y, z in box.vertices
        )
        text += "".join("f " + " ".join(f"{n - 8}/1/1" for n in face) + " # a face\r\n" for face in box.faces)
    solid = read(saved(tmp_path, "a.obj", text))
    assert np.array_equal(solid.array[1:], BOTH.vertices) and np.array_equal(solid.faces, BOTH.faces + 1)


def ply(vertices, faces, binary=False):
    header = f"ply\nformat {'binary_little_endian' if binary else 'ascii'} 1.0\nelement vertex {len(vertices)}\n"
    header += "".join(f"property float {axis}\n" for axis in "xyz")
    header += f"element face {len(faces)}\nproperty list uchar int vertex_indices\nend_header\n"
    if not binary:
        return header + table([*vertices, *([len(face), *face] for face in faces)])
    packed = b"".join(struct.pack(f"<B{len(face)}i", len(face), *face) for face in faces)
    return header.encode() + np.array(vertices, "<f4").tobytes() + packed


def table(rows, separator=" "):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


@pytest.mark.parametrize("kind", ["obj", "off", "ply", "binary.ply"])
@pytest.mark.parametrize("mixed", [False, True])
def test_a_concave_face_covers_its_own_area(tmp_path, kind, mixed):
    outline = [(0, 0), (3, 0), (3, 3), (2, 3), (2, 1), (1, 1), (1, 3), (0, 3)]
    vertices = [(x, y, z) for z in (0, 1) for x, y in outline]
    faces = [np.roll(range(8), start) + 8 * (start % 2) for start in range(8)] + [np.array([0, 1, 8])] * mixed
    content = {
        "obj": table([*(("v", *each) for each in vertices), *(("f", *face + 1) for face in faces)]).encode("utf-16"),
        "off": table([["OFF"], [16, len(faces), 0], *vertices, *([len(face), *face, 255, 0, 0] for face in faces)]),
        "ply": ply(vertices, faces).replace("\n", "\r"),
        "binary.ply": ply(vertices, faces, binary=True),
    }[kind]
    solid = read(saved(tmp_path, f"a.{kind}", content))
    if mixed and kind == "binary.ply":
        assert "export it as ASCII" in solid.error
    else:
        assert triangle_areas(solid.array[solid.faces]).sum() == pytest.approx(8 * 7 + 1.5 * mixed)


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("z,y,x", "{z},{y},{x}"),
        (",x,y,z", "{n},{x},{y},{z}"),
        (",0,1,2", "{n},{x},{y},{z}"),
        ("0,1,2", "{x},{y},{z}"),
        ('"V1" "V2" "V3"', '"{n}" {x} {y} {z}'),
        ("Scan 12 of 40\nname;nx;X (mm);Y (mm);Z (mm)\n", "left leg;0.5;{x};{y};{z}"),
        ("//Z X Y Intensity", "{z} {x} {y} 7"),
        ('"x","y","z","note"', '"{x}","{y}","{z}","checked"'),
    ],
)
def test_a_table_of_points_is_read_by_its_columns(tmp_path, header, row):
    rows = [row.format(n=n, x=x, y=y, z=z) for n, (x, y, z) in enumerate(POINTS.tolist())]
    (solid,) = read_any([saved(tmp_path, "a.csv", "\r".join([header, *rows, " ", ",,"]))])
    assert np.array_equal(solid.array, POINTS)


def test_very_many_points_keep_their_own_parts():
    points = trimesh.sample.sample_surface(BOTH, 20_000, seed=0)[0]
    assert np.array_equal(zeroc.scene(points, MODEL).parts[0].mask, points[:, 1] > 2)


@pytest.mark.parametrize("given", [BOTH, POINTS])
def test_a_mask_picks_out_a_piece_of_a_solid(given):
    upper = zeroc.scene(given, MODEL).parts[0]
    for mask in (upper.mask, upper.pixels.tolist(), upper):
        parts = zeroc.acquire(given, mask=mask, model=MODEL).instance.parts.values()
        assert len(parts) == 2 and np.array_equal(np.any([each.mask for each in parts], 0), upper.mask)
    with pytest.raises(zeroc.ZeroCError, match="the mask does not fit"):
        zeroc.acquire(given, mask=[[3, 999]], model=MODEL)


def test_the_transforms_of_a_scene_apply(tmp_path):
    scene = trimesh.Scene()
    scene.add_geometry(LOWER, geom_name="box", transform=trimesh.transformations.translation_matrix([0, 3, 0]))
    scene.graph.update("again", geometry="box", matrix=np.eye(4))
    for each in (scene, saved(tmp_path, "a.glb", scene.export(file_type="glb"))):
        assert sorted(map(tuple, read(each).array)) == sorted(map(tuple, BOTH.vertices))


def glb(change):
    content = BOTH.export(file_type="glb")
    length = struct.unpack_from("<I", content, 12)[0]
    header = json.loads(content[20 : 20 + length])
    change(header)
    text = json.dumps(header).encode()
    text += b" " * (-len(text) % 4)
    rest = struct.pack("<I", len(text)) + b"JSON" + text + content[20 + length :]
    return content[:8] + struct.pack("<I", 12 + len(rest)) + rest


def test_no_linked_file_is_opened_or_fetched(tmp_path, monkeypatch):
    linked = str(saved(tmp_path, "linked.png", "newmtl a\nmap_Kd linked.png\n"))
    ply = BOTH.export(file_type="ply").replace(b"element vertex", b"comment TextureFile linked.png\nelement vertex")
    textured = {
        "images": [{"uri": linked}],
        "textures": [{"source": 0}],
        "materials": [{"emissiveTexture": {"index": 0}}],
    }
    files = [
        saved(tmp_path, "a.obj", f"mtllib {linked}\nusemtl a\n" + BOTH.export(file_type="obj")),
        saved(tmp_path, "a.ply", ply),
        saved(tmp_path, "a.glb", glb(lambda header: header.update(textured))),
        saved(tmp_path, "b.glb", glb(lambda header: header["buffers"][0].update(uri="linked.png"))),
    ]
    opened, own_open = [], builtins.open
    monkeypatch.setattr(builtins, "open", lambda name, *a, **k: opened.append(str(name)) or own_open(name, *a, **k))
    monkeypatch.setattr(socket, "socket", lambda *a, **k: opened.append("a socket"))
    *good, refused = read_images(files, SOLIDS)
    assert [len(each.faces) for each in good] == [24] * 3 and "linked file" in refused.error
    assert opened == list(map(str, files))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.obj", "# nothing\n", "empty"),
        ("a.obj", "v 0 0 0\nv 1 0 1\nv 0 1 0\nv 1 1 1\nf 1 2 3\nf 2 4 3\n", "flat"),
        ("a.obj", CUBE + "f 1 2 9\n", "broken"),
        ("a.obj", CUBE + "f 0 1 2\nf 3 4 5\n", "broken"),
        ("a.obj", CUBE + "f 1 2 3\nf 4 5", "broken"),
        ("a.obj", CUBE + "f 1 1 2\nf 3 3 5\nf 8 8 8\n", "area"),
        ("a.obj", CUBE + "l 1 2\n", "8 points and no faces"),
        ("a.obj", CUBE + "v nan 0 0\nf 1 2 3\nf 4 5 9\n", "vertex 8 is NaN"),
        ("a.stl", BOTH.export(file_type="stl")[:-7], "cut short"),
        ("a.stl", "solid a\nendsolid a\n", "empty"),
        ("a.ply", BOTH.export(file_type="ply")[:-7], "not a whole PLY"),
        ("a.ply", BOTH.export(file_type="ply", encoding="ascii").rsplit(b"\n", 4)[0], "cut short"),
        ("a.ply", "ply\nformat ascii 1.0\nelement vertex 99000000\nend_header\n", "over the limit"),
        ("a.off", BOTH.export(file_type="off").rsplit("\n", 4)[0], "cut short"),
        ("a.glb", BOTH.export(file_type="glb")[:-7], "cut short"),
        ("a.glb", glb(lambda header: header.update(extensionsRequired=["KHR_draco_mesh_compression"])), "draco"),
        ("a.xyz", "1 2 3\n" * 40 + "1 nan 3\n", "point 40 is NaN"),
        ("a.xyz", "1 2 3\n" * 40, "one place"),
        ("a.xyz", "x,y,z\nn/a,2,3\n" + table(POINTS[:40], ","), "n/a"),
        ("a.xyz", "1,2,3,4\n" * 40 + "1,,3,4\n", "not a whole XYZ"),
        ("a.xyz", "1\t2\t3\t4\n" * 40 + "1\t\t3\t4\n", "not a whole XYZ"),
        ("a.xyz", "n/a,2,3,4\n" + "1,2,3,4\n" * 40, "n/a"),
        ("a.off", "OFF 3 1 0\n0 0 0\n0 1 0\n1 0 1\n3 0 1 -1\n", "broken"),
        ("a.gltf", "{}", "export it as GLB"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 22 and "\n" not in value else "",
)
def test_a_bad_file_gets_one_line_with_the_cause(tmp_path, name, content, cause):
    error = read(saved(tmp_path, name, content)).error
    assert cause in error and "\n" not in error


def test_an_array_that_could_be_two_things_is_refused_unless_a_model_is_named(monkeypatch):
    rng = np.random.default_rng(0)
    voxels = np.zeros((20, 24, 16), bool)
    voxels[2:18, 3:5, 3:5] = voxels[16:18, 3:20, 3:5] = True
    points = rng.integers(50, size=(100, 3))
    for array, both in ((voxels, "voxels, or a stack of 20 grids"), (points, "a cloud of 100 points, or a grid")):
        assert both in next(read_any([array])).error and isinstance(read(array), Solid)
    assert len(list(read_images([voxels]))) == 20
    for grids in (rng.random((20, 14, 14)) < 0.2, rng.integers(10, size=(14, 14, 14)), points % 10):
        assert {each.medium.name for each in read_any([grids])} == {"grids"}
    assert "threshold" in read(rng.normal(size=(12, 12, 12))).error and "none is filled" in read(0 * voxels).error
    assert len(list(read_any([np.stack([POINTS - 1] * 2)]))) == 2
    monkeypatch.setattr(volumes, "MAX_ELEMENTS", 400)
    assert "500 points, over the limit of 400" in read(POINTS).error


def test_a_folder_of_solids_gives_records_with_boxes_and_no_coco(tmp_path):
    saved(tmp_path, "a.obj", BOTH.export(file_type="obj"))
    saved(tmp_path, "labels.jsonl", '{"file": "a.obj", "label": "two"}\n')
    (found,) = zeroc.detect_all(tmp_path, LUMP, model=MODEL)
    record = json.loads(json.dumps(found.to_json()))["instances"][0]
    assert record["pixels"] == [[n] for n in range(8)] and record["parts"]["it"]["box"] == record["box"]
    (refused,) = with_coco([found], tmp_path / "c.json", None, print)
    assert "--json" in refused.error and not (tmp_path / "c.json").exists()
    with pytest.raises(zeroc.ZeroCError, match="a mesh, a cloud or voxels, but exact reads grids"):
        zeroc.detect(BOTH, "Lshape", model="exact")


@pytest.mark.parametrize("kind", ["mesh", "cloud", "voxels"])
def test_a_figure_shows_each_part_in_its_colour_and_so_does_a_model(tmp_path, kind):
    voxels = np.zeros((8, 16, 4), bool)
    voxels[:, :4] = voxels[:, 12:] = True
    two = zeroc.Concept.from_dict({"name": "Two", "parts": {"a": "Lump", "b": "Lump"}})
    found = zeroc.detect({"mesh": BOTH, "cloud": POINTS, "voxels": voxels}[kind], two, model=MODEL)
    upper = int(np.argmax([part.box[1] for part in found.instances[0].parts.values()]))
    wanted = np.array([to_rgb(part_colour(number)) for number in (upper, 1 - upper)])
    figure = zeroc.draw(found, path := tmp_path / ("a.ply" if kind == "cloud" else "a.glb"))
    (written,) = trimesh.load_scene(path, process=False).geometry.values()
    colours = (written.visual.vertex_colors if kind == "mesh" else written.colors)[:, :3] / 255
    assert np.allclose(colours, wanted[(written.vertices[:, 1] < written.centroid[1]).astype(int)], atol=0.01)
    picture = np.asarray(figure.axes[1].images[0].get_array())
    for half, colour in zip((picture[:150], picture[-150:]), wanted, strict=True):
        mean = half[half.min(2) < 0.99].mean(0)
        assert mean / mean.max() == pytest.approx(colour / colour.max(), abs=0.05)
    assert card(found).body.count("<image") == 2


def test_only_a_solid_is_saved_as_a_model(tmp_path):
    with pytest.raises(zeroc.ZeroCError, match="is no mesh, cloud or voxels"):
        zeroc.draw(zeroc.detect([[0, 1, 1, 1]], "Lshape", model="exact"), tmp_path / "a.glb")
    assert not list(tmp_path.iterdir())
