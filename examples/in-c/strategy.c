/* Take the first triplet that is not fatal. */

#include <stdio.h>
#include <string.h>

/* Is this move in the list that follows the key? A larger program would use a JSON library. */
static int is_listed(const char *view, const char *key, const char *move) {
    const char *list = strstr(view, key);
    const char *found = strstr(list, move);
    return found && found < strchr(list, ']');
}

static const char *choose(const char *view) {
    static const char *moves[] = {"RRR", "LRR", "LLR", "LLL"};
    for (int i = 0; i < 4; i++)
        if (is_listed(view, "\"moves\"", moves[i]) && !is_listed(view, "\"fatal_moves\"", moves[i]))
            return moves[i];
    return "deal";
}

int main(void) {
    char view[2000];
    while (fgets(view, sizeof view, stdin)) {
        puts(choose(view));
        fflush(stdout); /* or the referee would wait for ever */
    }
}
