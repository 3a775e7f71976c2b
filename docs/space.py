"""Draw docs/space.png: three solids, each acquired from one drawing and found in another form."""

from pathlib import Path

import zeroc
from zeroc.core.media import SOLIDS
from zeroc.data.space.meshes import Meshes
from zeroc.data.space.views import Views
from zeroc.figures.episode import Pick, episode_figure
from zeroc.figures.panels import save

picks = []
for name, form in (("Tetrahedron", "mesh"), ("Pyramid", "cloud"), ("Prism", "voxels")):
    drawing = Views(concepts=(name,)).example(0, 0).image
    graph = zeroc.acquire(drawing, name=name, projected=True).concept
    solid = Meshes.model_validate({"concepts": [name], "form": form}).example(0, 1).shown(SOLIDS)
    picks.append(Pick(name, drawing, graph, name, zeroc.detect(solid, graph)))
save(episode_figure(picks, "A mesh, a cloud and voxels"), Path(__file__).with_suffix(".png"))
