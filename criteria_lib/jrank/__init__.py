"""Part II (Basilico and Hofmann 2004): learning ratings with a user kernel times an item kernel.

Read it in this order:

    kernels.py       Equations 2 and 3, the kernels of Section 2.3, made from `rating_matrix.py` and `attributes.py`
    training.py      Equation 4, their sums, and which ratings each one sees
    perceptron.py    Equation 1, Algorithm 1, the margin rule, and the loop over Equations 5 and 6
    estimators.py    `JRank` and `PRank`, with `baselines.py` and `neighbours.py` for their rivals
    measures.py      the three measures of Section 5

`rating_model.py`, `inputs.py`, `levels.py` and `rating_table.py` take users' own ids and levels to positions.
The trials and the tables are in `experiments/part2/`.
"""
