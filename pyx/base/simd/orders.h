/* For each choice m of eight words, the order that puts those first: a hexadecimal digit a place. */
#define NR_CHOSEN_BELOW(m, i) __builtin_popcount((m) & ((1 << (i)) - 1))
#define NR_DIGIT(m, i) \
    (i##u << 4 * ((m) >> i & 1 ? NR_CHOSEN_BELOW(m, i) : NR_CHOSEN_BELOW(m, 8) + i - NR_CHOSEN_BELOW(m, i)))
#define NR_ORDER(m) \
    (NR_DIGIT(m, 1) | NR_DIGIT(m, 2) | NR_DIGIT(m, 3) | NR_DIGIT(m, 4) | NR_DIGIT(m, 5) | NR_DIGIT(m, 6) | NR_DIGIT(m, 7))
#define NR_ORDERS_4(m) NR_ORDER(m), NR_ORDER(m + 1), NR_ORDER(m + 2), NR_ORDER(m + 3)
#define NR_ORDERS_16(m) NR_ORDERS_4(m), NR_ORDERS_4(m + 4), NR_ORDERS_4(m + 8), NR_ORDERS_4(m + 12)
#define NR_ORDERS_64(m) NR_ORDERS_16(m), NR_ORDERS_16(m + 16), NR_ORDERS_16(m + 32), NR_ORDERS_16(m + 48)
