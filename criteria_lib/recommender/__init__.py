"""Past Part II: kernel ridge with learned kernel weights, which recommends and explains.

embedding.py         a truncated SVD of a sparse table
implicit.py          implicit feedback: who chose to rate what, whatever they thought
baseline.py          what to expect of a rating before seeing its user's others
item_kernels.py      the ways in which items are alike
user_ridge.py        one small ridge system for each user
joint_term.py        what a user learns from users like them
kernel_weights.py    how much each of those counts
joint_ridge.py       all of that as one model
readout.py           from a score to a level
choosing.py          which items a user is likely to choose at all
estimator.py         `KernelRecommender`
"""
