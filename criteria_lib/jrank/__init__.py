"""Part II (Basilico and Hofmann 2004): learning ratings with a user kernel times an item kernel.

Read it in this order:

    kernels.py          the kernels of Section 2.3, with `seen.py` and `attributes.py` for what they are made from
    update_rules.py     Algorithm 1 and the margin rule
    learning_loop.py    the steps of Equation 6, with `perceptron.py` for their state
    training.py         which ratings each kernel sees
    estimators.py       `JRank` and `PRank`, with `baselines.py` and `neighbours.py` for their rivals
    measures.py         the three measures of Section 5

`rating_model.py`, `inputs.py`, `levels.py` and `rating_table.py` take users' own ids and levels to positions.
"""
