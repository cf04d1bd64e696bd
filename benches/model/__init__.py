"""Models the hot loops of the built library with llvm-mca.

Names in optimised assembly don't say which loop a call runs, so the loops are found by running them: a driver makes
one call an instruction at a time, and the instructions that it executed are what is modelled. The difference between
a call on twice the rows and a call on the rows leaves the loop without the call's fixed cost.
"""
