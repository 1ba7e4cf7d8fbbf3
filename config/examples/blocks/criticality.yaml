# For --criticality. ABSTRIPS meets the conditions with the highest numbers first.
on: 3
ontable: 2
clear: 2
holding: 2
handempty: 1
