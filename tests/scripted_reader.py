"""A scripted reader. It is for tests alone: the project holds no human's answers."""

import io

import numpy as np
from PIL import Image

from dprime.humans.server import create_app

SITTING = {"display": "Test panel", "ruler_mm": 100, "distance_cm": 60, "screen": [1920, 1080], "pixel_ratio": 1}


class Script:
    """A reader who talks to the server as the page does, without a browser."""

    def __init__(self, study, name="R1", app=None):
        self.client, self.who = (app or create_app(study)).test_client(), {"study": study.identity, "reader": name}
        self.state = self.sit().json
        self.sides = range(1 + (study.method == "2afc"))

    def sit(self, **changes):
        return self.post("/sitting", **SITTING | changes)

    def post(self, path, origin="http://localhost", **body):
        return self.client.post(path, json=self.who | body, headers={"Origin": origin} if origin else {})

    def get(self, side=0, **query):
        return self.client.get("/image", query_string=self.who | {"trial": self.state["trial"], "side": side} | query)

    def look(self):
        return [np.asarray(Image.open(io.BytesIO(self.get(side).data))) for side in self.sides]

    def answer(self, choice=1, **more):
        given = {"trial": self.state["trial"], "confidence": 2, "click": None, "seconds": 1.5, "in_view": True}
        response = self.post("/answer", choice=int(choice), **(given | more))
        self.state = response.json if response.status_code == 200 else self.state
        return response
