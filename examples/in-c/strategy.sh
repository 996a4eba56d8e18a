cc -O2 -o strategy strategy.c && exec ./strategy
