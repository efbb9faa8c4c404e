"""The CT simulation at full dose, beside the values of an independent simulation of the same protocol."""

import sys

import torch

import dprime as dp

INDEPENDENT = {3: (2.77, 2.48), 5: (2.99, 2.58), 7: (3.51, 2.97), 10: (3.50, 2.93)}  # d' of the CHO, and of NPW
CT, errors = dp.CT(), []


def beside(ours, theirs, tolerance):
    errors.append(abs(ours / theirs - 1) / tolerance)
    return f"{ours:.2f} ({theirs:.2f})"


if __name__ == "__main__":
    centre = CT.replace(size=16).image(torch.zeros(2000, 16, 16), "lr", torch.Generator().manual_seed(0))
    errors.append(abs(centre.mean()) / 0.5)
    print(f"Water reads {centre.mean():.2f} HU, and its SD at the centre is {beside(centre.std(), 23.9, 0.03)}.")
    print("| Insert | Noise SD (HU) | d′, CHO | d′, NPW | d′ of the CHO at 25% dose, doubled |")
    for diameter, values in INDEPENDENT.items():
        task = dp.Task(dp.LowContrastPhantom(size=32), dp.Insert(diameter=diameter))
        sets = {("fbp", dose): dp.simulate(task, CT.replace(dose=dose), test_images=12_000) for dose in (100, 25)}
        rows = dp.evaluate(sets, observers=[dp.LaguerreGaussCHO(width=diameter / CT.pixel), "npw"]).detection
        cells = [beside(row["dprime"], value, 0.05) for row, value in zip(rows, values, strict=False)]
        noise = beside(next(sets["fbp", 100].batches()).images[:250:2].std(), 22.5, 0.03)
        print(f"| {diameter} mm | {noise} | {' | '.join(cells)} | {beside(2 * rows[2]['dprime'], values[0], 0.05)} |")
    sys.exit(0 if max(errors) < 1 else "A value is outside its tolerance.")
