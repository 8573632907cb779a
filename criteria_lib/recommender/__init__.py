"""Past Part II: kernel ridge with learned kernel weights, which recommends and explains.

baseline.py          what to expect of a rating before seeing its user's others
item_kernels.py      the ways in which items are alike
kernel_weights.py    how much each of those counts
joint_ridge.py       one small ridge system for each user
readout.py           from a score to a level
estimator.py         `KernelRecommender`
"""
