# Run from the example's root: make -f study/Makefile studies
include Makefile

studies: bin/rbtree bin/stack bin/last_key bin/sort_keys bin/random_keys

bin/last_key: bin/study/last_key.o bin/study/skiplist.o bin/structures/support.o
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

bin/random_keys: bin/study/random_keys.o bin/study/skiplist.o bin/structures/list.o bin/structures/support.o
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

# The job gives the size here, and looking it up in each search would cost more than the search.
bin/study/skiplist.o: structures/skiplist.c
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) -DWITHOUT_PERF_SIZE $(CFLAGS) -MMD -MP -c -o $@ $<

bin/sort_keys: bin/study/sort_keys.o bin/study/sorts.o bin/structures/support.o
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

.PHONY: studies
