# Run from the example's root: make -f study/Makefile studies
include Makefile

studies: bin/rbtree bin/stack bin/last_key bin/sort_keys

bin/last_key: bin/study/last_key.o bin/structures/skiplist.o bin/structures/support.o
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

bin/sort_keys: bin/study/sort_keys.o bin/study/sorts.o bin/structures/support.o
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

.PHONY: studies
