"""Generated samples of data that is not yet a table of measurements."""

import io

import numpy as np
import pandas as pd

# Share of customers, orders, price of an item, and the first and last day of the year on which they buy.
_BUYERS = [(0.14, 16, 38, 0, 365), (0.3, 6, 14, 0, 365), (0.2, 1.2, 12, 320, 365), (0.36, 1.4, 12, 0, 190)]
_SUBJECTS = {
    "delivery parcel courier package tracking driver": "arrived late|went missing|was left outside|was delayed again",
    "battery charger cable charging adapter plug": "drains overnight|gets hot|stopped working|loses power",
    "refund invoice payment card receipt bank": "shows double fees|is pending|lists wrong amounts|was declined",
    "app login password account update screen": "keeps crashing|freezes|needs resetting|shows errors",
    "jacket size fabric sleeve zip collar": "feels tight|shrank when washed|fits badly|looks faded",
}
_PORTS = {
    "Suva": (-17.6, 179.6, 1.7),
    "Auckland": (-37.2, 175.2, 1.4),
    "Brisbane": (-27.3, 154.2, 1.6),
    "Apia": (-13.6, -170.8, 1.0),
    "Nouméa": (-21.5, 166.2, 1.2),
}


def transactions(customers: int = 600, seed: int = 0) -> pd.DataFrame:
    """A year of an invented shop's order lines, with some returns and some guests."""
    rng = np.random.default_rng(seed)
    _, orders, price, first, last = np.array(_BUYERS)[rng.choice(4, customers, p=[kind[0] for kind in _BUYERS])].T
    buyer = np.repeat(np.arange(customers), 1 + rng.poisson(orders - 1))
    day = rng.integers(first[buyer], last[buyer])
    order = np.repeat(np.argsort(day, kind="stable"), rng.integers(1, 5, len(day)))
    who, returned = buyer[order], rng.random(len(order)) < 0.02
    return pd.DataFrame(
        {
            "Order ID": [f"A{10001 + number}" for number in pd.factorize(order)[0]],
            "Order date": pd.Timestamp("2025-01-01") + pd.to_timedelta(day[order], "D"),
            "Customer ID": pd.Series([f"C{1001 + one}" for one in who]).mask((rng.random(len(day)) < 0.02)[order]),
            "Quantity": np.where(returned, -1, rng.integers(1, 4, len(order))),
            "Unit price": (price[who] * rng.lognormal(0, 0.4, len(order))).round(2),
            "Region": rng.choice(["North", "South", "East", "West"], customers)[who],
        }
    )


def tickets(rows: int = 900, seed: int = 0) -> pd.DataFrame:
    """Invented complaints on five subjects."""
    rng, subjects = np.random.default_rng(seed), list(_SUBJECTS.items())
    about = rng.choice(len(subjects), rows, p=[0.28, 0.22, 0.2, 0.17, 0.13])

    def message(things: str, troubles: str) -> str:
        one, other, third = rng.choice(things.split(), 3, replace=False, p=[0.4, 0.2, 0.13, 0.1, 0.09, 0.08])
        first, second = rng.choice(troubles.split("|"), 2, replace=False)
        ending = rng.choice(["Please check", "Can you look into", "What about", "I also asked about"])
        return f"My {one} {first}, and the {other} {second}. {ending} the {third}."

    stars = np.rint(rng.normal(np.array([2.2, 2.6, 1.6, 3.0, 3.6])[about], 0.8)).clip(1, 5).astype(int)
    messages = [message(*subjects[at]) for at in about]
    return pd.DataFrame({"Ticket ID": [f"T{5001 + at}" for at in range(rows)], "Message": messages, "Stars": stars})


def sightings(rows: int = 1200, seed: int = 0) -> pd.DataFrame:
    """Invented ships around five Pacific ports, the first on both sides of the date line."""
    rng = np.random.default_rng(seed)
    port = rng.choice(len(_PORTS), rows, p=[0.28, 0.24, 0.2, 0.15, 0.13])
    north, east, spread = np.array(list(_PORTS.values()))[port].T
    return pd.DataFrame(
        {
            "Ship ID": [f"S{2001 + at}" for at in range(rows)],
            "Latitude": np.round(rng.normal(north, 0.8 * spread), 4),
            "Longitude": np.round((rng.normal(east, spread) + 180) % 360 - 180, 4),
            "Home port": np.array(list(_PORTS))[port],
            "Speed (knots)": rng.normal(9 + 1.5 * port, 2).clip(0).round(1),
        }
    )


def weekly_sales(rows: int = 240, weeks: int = 36, seed: int = 0) -> pd.DataFrame:
    """Invented products with four shapes of sales, each at its own level and a little early or late."""
    rng = np.random.default_rng(seed)
    time = np.linspace(0, 1, weeks) + rng.uniform(-0.08, 0.08, (rows, 1))

    def bump(at: float) -> np.ndarray:
        return np.exp(-np.square((time - at) / 0.09))

    curves = np.stack([time, 1 - time, bump(0.25), bump(0.28) + bump(0.72)])
    curve = curves[rng.choice(4, rows, p=[0.32, 0.27, 0.23, 0.18]), np.arange(rows)]
    sales = rng.lognormal(5, 0.8, (rows, 1)) * (0.6 + curve + rng.normal(0, 0.05, curve.shape))
    frame = pd.DataFrame(sales.round(), columns=[f"Week {week + 1}" for week in range(weeks)])
    frame = frame.mask(rng.random(frame.shape) < 0.01)
    frame.insert(0, "Product ID", [f"P{301 + at}" for at in range(rows)])
    return frame


def sunset(width: int = 720, height: int = 480) -> bytes:
    """A PNG of hills and a lake under an evening sky."""
    from PIL import Image

    y, x = np.mgrid[0 : 1 : height * 1j, 0 : 1.5 : width * 1j]

    def graded(along: np.ndarray, stops: list[float], *colours: tuple[int, int, int]) -> np.ndarray:
        return np.stack([np.interp(along, stops, channel) for channel in zip(*colours, strict=True)], axis=-1)

    scene = graded(y + 0.03 * np.sin(4 * x), [0, 0.3, 0.58], (38, 72, 150), (205, 120, 150), (255, 165, 60))
    glow = np.interp(np.hypot(x - 1.02, y - 0.42), [0.085, 0.09, 0.3], [1, 0.5, 0])[..., None]
    scene += glow * ((255, 240, 150) - scene)
    layers = (
        (0.54 + 0.06 * np.sin(5 * x + 3) + 0.02 * np.sin(17 * x), (96, 62, 122), (58, 44, 100)),
        (0.68 + 0 * x, (110, 170, 200), (20, 84, 130)),
        (0.72 + 0.2 * x + 0.03 * np.sin(7 * x), (70, 130, 56), (14, 52, 30)),
    )
    for edge, top, bottom in layers:
        scene = np.where((y > edge)[..., None], graded(y - edge, [0, 0.28], top, bottom), scene)
    scene += np.random.default_rng(0).normal(0, 2.5, scene.shape)
    Image.fromarray(scene.clip(0, 255).astype(np.uint8)).save(buffer := io.BytesIO(), "PNG", compress_level=1)
    return buffer.getvalue()
