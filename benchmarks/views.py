"""What the search for a view costs, and that it stops growing with the rows. Usage: python benchmarks/views.py"""

import time

import numpy as np
import pandas as pd
from timing import customers, duration, print_table

import kmapp
from kmapp.selection.views.search import Search


def lines():
    for rows, columns in [(300, 12), (3000, 12), (30_000, 12), (300_000, 12), (3000, 100)]:
        frame = pd.DataFrame(np.exp(customers(rows, columns, 5, 1.0) / 2)).add_prefix("spend_")
        plain = kmapp.analyze(frame, k=2, view="plain")
        times = []
        for _ in range(3):
            began = time.process_time()
            chosen = Search.of(plain.features, plain.settings.preparation).best
            times.append(time.process_time() - began)
        yield f"{rows:,} x {columns}", chosen.name, duration(min(times))


if __name__ == "__main__":
    print_table("The search for a view", ["Table", "View chosen", "Processor time"], lines())
