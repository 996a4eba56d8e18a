/* The plain C search that osama-solver is measured against.
 *
 * Depth first, one card or one removal at a time, removals first, with a fixed-size memo keyed on
 * the number of cards dealt and the set of them still in the lineup.
 *
 * Reads decks of 52 values from standard input. Prints a 1 or a 0 for each, and on standard error
 * the CPU seconds spent searching.
 */
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>

#define DECK 52
#define MEMO_BITS 16

typedef uint64_t Cards;

static int deck[DECK];
static struct { Cards state; long deal; } memo[1 << MEMO_BITS];
static long deal;

static inline int leftmost(Cards cards) { return __builtin_ctzll(cards); }
static inline int rightmost(Cards cards) { return 63 - __builtin_clzll(cards); }
static inline Cards card(int place) { return (Cards)1 << place; }

static bool wins(Cards lineup, int dealt, int left) {
    if (left == 1) return true;

    Cards state = lineup << 6 | dealt;
    int slot = state * UINT64_C(0x9E3779B97F4A7C15) >> (64 - MEMO_BITS);
    if (memo[slot].state == state && memo[slot].deal == deal) return false;
    memo[slot].state = state;
    memo[slot].deal = deal;

    if (left - (DECK - dealt) >= 3) {
        int z = rightmost(lineup), y = rightmost(lineup - card(z)), x = rightmost(lineup - card(z) - card(y));
        int a = leftmost(lineup), b = leftmost(lineup - card(a)), c = leftmost(lineup - card(a) - card(b));
#define TAKE(p, q, r) \
    ((deck[p] + deck[q] + deck[r]) % 10 == 0 && wins(lineup - card(p) - card(q) - card(r), dealt, left - 3))
        if (TAKE(x, y, z) || TAKE(a, y, z) || TAKE(a, b, z) || TAKE(a, b, c)) return true;
    }
    return dealt < DECK && wins(lineup | card(dealt), dealt + 1, left);
}

int main(void) {
    clock_t spent = 0;
    for (;;) {
        for (int place = 0; place < DECK; place++) {
            if (scanf("%d", &deck[place]) != 1) {
                fprintf(stderr, "%f\n", (double)spent / CLOCKS_PER_SEC);
                return 0;
            }
        }
        deal++;
        spent -= clock();
        bool won = wins(0, 0, DECK);
        spent += clock();
        puts(won ? "1" : "0");
    }
}
