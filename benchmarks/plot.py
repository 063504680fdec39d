"""Draws accuracy against speed (needs matplotlib). The arguments are our figures from the two other benchmarks:

python benchmarks/plot.py ACCURACY TIMES_UDPIPE RESCORED_ACCURACY RESCORED_TIMES_UDPIPE
"""

import sys
from pathlib import Path

from matplotlib import pyplot

# MSD accuracy on sr-news dev, and speed as a multiple of UDPipe's. docs/accuracy.md says how they were run.
PEERS = {"HunPos": (89.37, 10.5), "CRFsuite": (90.94, 0.27), "UDPipe": (91.41, 1.0), "MarMoT": (92.20, 0.48)}
CLASSLA = 95.46

figures = list(map(float, sys.argv[1:5]))
ours = {"hybridtag": figures[:2], "hybridtag --rescore": figures[2:]}
figure, axes = pyplot.subplots(figsize=(7, 3.8), layout="constrained")
for name, (accuracy, speed) in (PEERS | ours).items():
    axes.scatter(speed, accuracy, color="tab:red" if name in ours else "tab:gray", zorder=3)
    axes.annotate(name, (speed, accuracy), xytext=(0, -14), textcoords="offset points", ha="center")
axes.axhline(CLASSLA, color="tab:gray", linestyle=":")
axes.annotate("CLASSLA (speed not measured)", (0.17, CLASSLA), xytext=(0, 4), textcoords="offset points")
axes.set(xscale="log", xlim=(0.15, 100), ylim=(88.5, 97), ylabel="MSD accuracy on Serbian news, %")
axes.set_xticks([0.3, 1, 3, 10, 30], ["0.3", "1", "3", "10", "30"])
axes.set_xlabel("Tokens a second on one core, as a multiple of UDPipe's")
axes.spines[["top", "right"]].set_visible(False)
figure.savefig(Path(__file__).parents[1] / "docs" / "images" / "peers.png", dpi=110)
