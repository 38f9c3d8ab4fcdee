cores: all
keep-going: true
rerun-incomplete: true
# The default scheduler solves an integer program for every job that it starts.
scheduler: greedy
# swapshot holds a lock of its own, which kill -9 cannot leave behind.
nolock: true
