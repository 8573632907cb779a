"""Part I (Wolfe and Zhang 2010): do criteria interact, and does that differ by person?

Read it in this order:

    design.py       Equations 1 and 2, the features; Equations 4 and 5, the prior; the list of models
    ridge.py        Equation 3
    selection.py    the choice of penalty and model by cross-validation
    estimator.py    `InteractionModel`, with `inputs.py` for its checks
    surface.py      a pair's cell weights as a grid, as in Figure 1

`ridge_path.py` is the fast way to each fold's error under Equation 3.
Ratings are rescaled by `Scale.rescale`, in `ratings/scale.py`.
The trials, the lower bound and the tables are in `experiments/part1/`.
"""
