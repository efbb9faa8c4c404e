"""The readers' page and what it asks for. It knows a scored trial by its number alone."""

import math
import sys
import threading
from itertools import count
from typing import Annotated, Any, Literal

from flask import Flask, Response, abort, request, send_from_directory
from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError
from werkzeug.exceptions import HTTPException

from dprime.errors import DprimeError
from dprime.humans.answers import Reader, by_code, enrol, readers_of
from dprime.humans.marks import mark
from dprime.humans.study import CONFIDENCE, ReaderStudy
from dprime.io.records import Settings

RULER = 400  # pixels of the display, which the reader measures
# From a phone's pixels to a television's, and from a hand's length to a room's. A slip in the unit falls outside.
LIMITS = {"ruler_mm": (20, 400), "distance_cm": (15, 300)}
HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}
# These go into tables, so neither may start as a spreadsheet's formula does.
Code = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^\w[\w .'-]{0,39}$")]
Text = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^\w[^\x00-\x1f]{0,199}$")]
HINTS = {
    "reader": "A reader's code is up to 40 letters, digits, spaces, points or hyphens, the first a letter or digit.",
    "display": "Describe the display in up to 200 characters, the first a letter or digit.",
    "ruler_mm": "The bar's length must be from {} to {} millimetres.".format(*LIMITS["ruler_mm"]),
    "distance_cm": "The distance must be from {} to {} centimetres.".format(*LIMITS["distance_cm"]),
}
STALE = "This trial was answered already, in another tab or window. That answer stands, and this one was not saved."


class Message(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)
    study: str
    reader: Code


class Sitting(Message):
    display: Text
    ruler_mm: float = Field(ge=LIMITS["ruler_mm"][0], le=LIMITS["ruler_mm"][1])
    distance_cm: float = Field(ge=LIMITS["distance_cm"][0], le=LIMITS["distance_cm"][1])
    screen: tuple[int, int]
    pixel_ratio: float = Field(gt=0)


class Answer(Message):
    trial: int = Field(ge=0)
    choice: Literal[0, 1]  # no or yes; left or right
    confidence: int = Field(ge=1, le=len(CONFIDENCE))
    click: tuple[int, int] | None  # row and column
    seconds: float = Field(ge=0)  # from the image to the choice, without any pause
    in_view: bool  # the whole image, without scrolling, at the choice


def create_app(study: ReaderStudy) -> Flask:
    app = Flask(__name__)
    app.config.update(TRUSTED_HOSTS=["127.0.0.1", "localhost"], MAX_CONTENT_LENGTH=10_000)
    record, lock = study.record, threading.Lock()
    readers = {reader.name.casefold(): reader for reader in readers_of(study)}

    def known(name: str) -> Reader:
        return readers.get(name.casefold()) or abort(404, "This reader has not signed in.")

    @app.before_request
    def refuse_other_pages() -> None:
        if request.method == "POST" and request.origin != request.host_url.rstrip("/"):
            abort(403, "Only the study's own page may post here.")
        if request.method == "POST" or request.path in ("/image", "/state"):
            given = request.get_json() if request.method == "POST" else request.args
            if not hasattr(given, "get") or given.get("study") != study.identity:
                abort(409, "This page is of another study. Reload it.")

    @app.after_request
    def add_headers(response: Response) -> Response:
        response.headers.update(HEADERS)
        return response

    @app.errorhandler(HTTPException)
    def refused(error: HTTPException) -> tuple[Settings, int]:
        return {"error": error.description}, error.code or 400

    @app.errorhandler(ValidationError)
    def invalid(error: ValidationError) -> tuple[Settings, int]:
        fault = error.errors()[0]
        return {"error": HINTS.get(str(fault["loc"][0]), f"{fault['loc'][0]}: {fault['msg']}.")}, 400

    @app.errorhandler(OSError)
    @app.errorhandler(DprimeError)
    def failed(error: Exception) -> tuple[Settings, int]:
        print(f"Error: {error}", file=sys.stderr)  # a file's name would tell the reader its version
        return {"error": "A file cannot be read or written. The server's terminal says which."}, 503

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.get("/study")
    def about() -> Settings:
        shown = ("method", "zoom", "shape", "localise", "question", "classes", "examples", "pixels_per_degree")
        with lock:
            names = [reader.name for reader in readers.values() if not reader.finished]
            free = next(code for number in count(1) if not by_code(readers.values(), code := f"R{number}"))
        return {key: record[key] for key in shown} | {
            "study": study.identity,
            "practice": len(record["practice"]),
            "trials": len(study.trials),
            "sessions": len(study.versions),
            "confidence": CONFIDENCE,
            "ruler": RULER,
            "limits": LIMITS,
            "readers": names,
            "free_code": free,
        }

    @app.get("/example/<int:number>")
    def example(number: int) -> Response:
        return send_from_directory(study.folder.resolve() / "images", f"example-{number}.png")

    @app.post("/code")
    def look_up() -> Settings:
        """Whose code this is, if anyone's. The page asks before it signs anyone in."""
        code = Message.model_validate(request.get_json()).reader
        with lock:
            if not (reader := by_code(readers.values(), code)):
                return {"code": code, "status": "new"}
            progress = {"answered": len(reader.answers), "trials": len(reader.order)}
            return {"code": reader.name, "status": "finished" if reader.finished else "under way"} | progress

    @app.post("/sitting")
    def sit() -> Settings:
        sitting = Sitting.model_validate(request.get_json())
        pixel_mm = record["zoom"] * sitting.ruler_mm / RULER
        entry = sitting.model_dump(exclude={"study", "reader"}) | {
            "pixels_per_degree": 10 * sitting.distance_cm * math.tan(math.radians(1)) / pixel_mm,
            "browser": request.user_agent.string[:300],
        }
        with lock:
            if sitting.reader.casefold() not in readers:
                if other := by_code(readers.values(), sitting.reader):
                    abort(409, f"That code is too like {other.name}. Use that one if it is yours, and else another.")
                readers[sitting.reader.casefold()] = enrol(study, sitting.reader)
            if not (reader := known(sitting.reader)).finished:
                reader.add(entry)
            return _state(reader)

    @app.get("/state")
    def state() -> Settings:
        with lock:
            return _state(known(request.args["reader"]))

    @app.get("/image")
    def image() -> Response:
        trial, side = (request.args.get(key, -1, type=int) for key in ("trial", "side"))
        with lock:
            reader = known(request.args["reader"])
            if trial not in range(len(reader.order))[len(reader.answers) :][:2]:  # the page fetches one ahead
                abort(409, "Trials were answered in another tab or window. This page goes on from there.")
            showing = reader.order[trial]
        if side not in range(len(showing.cases)):
            abort(404)
        return Response(study.image(showing.version, showing.cases[side]), mimetype="image/png")

    @app.post("/answer")
    def answer() -> Settings:
        given = Answer.model_validate(request.get_json())
        points = record["localise"] and (study.method == "2afc" or given.choice == 1)
        if points != bool(given.click) or not all(
            0 <= at < size for at, size in zip(given.click or (), record["shape"], strict=False)
        ):
            abort(400, "This answer needs a click within the image." if points else "This answer takes no click.")
        with lock:
            reader = known(given.reader)
            if given.trial > len(reader.answers) or given.trial >= len(reader.order):
                abort(409, "This trial has not been shown. Reload the page.")
            showing, entry = reader.order[given.trial], given.model_dump(mode="json", exclude={"study", "reader"})
            if given.trial == len(reader.answers):
                hashes = [study.versions[showing.version]["sha256"][case] for case in showing.cases]
                reader.add(entry | {"sha256": hashes})
                if reader.finished:
                    print(f"Reader {reader.name} has finished.", flush=True)
            elif any(reader.answers[given.trial][key] != value for key, value in entry.items()):  # it is no resending
                return _state(reader) | {"notice": STALE}
            return _state(reader) | ({} if showing.session else {"feedback": _feedback(study, reader, given.trial)})

    return app


def _state(reader: Reader) -> Settings:
    trial = len(reader.answers)
    if reader.finished:
        return {"reader": reader.name, "finished": True}
    session = reader.order[trial].session
    done = sum(each.session == session for each in reader.order[:trial])
    return {"reader": reader.name, "finished": False, "trial": trial, "session": session, "done": done}


def _feedback(study: ReaderStudy, reader: Reader, trial: int) -> dict[str, Any]:
    cases, row = [study.cases[index] for index in reader.order[trial].cases], mark(study, reader, trial)
    side = max(range(len(cases)), key=lambda index: cases[index].label)
    where = {"side": side, "location": cases[side].location, "tolerance": cases[side].tolerance}
    return {key: row[key] for key in ("truth", "correct", "found")} | where
