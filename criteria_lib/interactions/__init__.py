"""Part I (Wolfe and Zhang 2010): do criteria interact, and does that differ by person?

Read it in this order:

    design.py       the features of Equations 1 and 2, and the list of models
    selection.py    Equation 3, and the choice of penalty and model by cross-validation
    estimator.py    `InteractionModel`, with `inputs.py` for its checks
    surface.py      a pair's cell weights as a grid

`fold_sums.py` and the files that end in `_errors.py` only make the cross-validation fast.
"""
