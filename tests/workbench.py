"""A small drawing set with known answers, and a real workbench on a port of its own."""

import socket
from contextlib import contextmanager
from threading import Thread

import uvicorn
from PIL import Image

from inkgraph.synthetic import SYMBOLS, Drawing, Pose
from inkgraph.web.app import create_app

HOSTILE = "b <img src=x onerror=alert(1)> é.png"
SPOTS = [(150, 150), (450, 150), (750, 150), (150, 450), (450, 450), (750, 450)]
FIRST, SECOND = ["pump", "pump", "bed", "pump", "desk"], ["pump", "bed", "pump", "toilet"]


def sheet(path, names):
    """Save a sheet with these symbols, and return their boxes. None leaves a spot empty."""
    drawing = Drawing(900, 600)
    poses = [Pose(x, y, angle=50.0 * place) for place, (x, y) in enumerate(SPOTS)]
    boxes = [
        name and drawing.plant(SYMBOLS[name], pose).box for name, pose in zip(names, poses, strict=False)
    ]
    path.parent.mkdir(exist_ok=True)
    Image.fromarray(drawing.pixels).save(path)
    return [
        box and (float(box[0]) - 4, float(box[1]) - 4, float(box[2]) + 4, float(box[3]) + 4) for box in boxes
    ]


def drawing_set(archive, folder):
    """Ingest two sheets with five pumps and two beds. Returns the boxes on the first, `a.png`."""
    boxes = sheet(folder / "a.png", FIRST)
    sheet(folder / HOSTILE, SECOND)
    assert not archive.ingest(folder, workers=1).failed
    return boxes


@contextmanager
def serving(archive, token=None):
    """Yields the service's address and the application."""
    app = create_app(archive, token)
    server = uvicorn.Server(uvicorn.Config(app, log_level="warning", ws="none"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        (thread := Thread(target=server.run, args=[[listener]])).start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}", app
        finally:
            server.should_exit = True
            thread.join()
