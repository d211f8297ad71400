CFLAGS ?= -O2 -g -std=c11 -Wall -Wextra
CXXFLAGS ?= -O2 -g -std=c++17 -Wall -Wextra

SORTS := bin/quick bin/merge bin/heap
STRUCTURES := bin/list bin/stack bin/rbtree bin/skiplist
STRUCTURE_OBJECTS := bin/structures/%.o bin/structures/%_main.o bin/structures/support.o

sorts: $(SORTS)
structures: $(STRUCTURES) bin/flatset
all: sorts structures

$(SORTS): bin/%: bin/sorts/%.o bin/sorts/main.o
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

$(STRUCTURES): bin/%: $(STRUCTURE_OBJECTS)
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

bin/flatset: bin/%: $(STRUCTURE_OBJECTS)
	$(CXX) $(CXXFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

bin/fill: bin/parser/fill.o
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

# `perf collect` puts its header on the include path. Beside perf's sources, it is in ../include.
bin/heat: parallel/heat.c Makefile
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) -idirafter ../include $(CFLAGS) -fopenmp $(LDFLAGS) -o $@ $< $(LDLIBS)

bin/mergesort: parallel/mergesort.c Makefile
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) -fopenmp $(LDFLAGS) -o $@ $< $(LDLIBS)

bin/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

bin/%.o: %.cpp Makefile
	@mkdir -p $(@D)
	$(CXX) $(CPPFLAGS) $(CXXFLAGS) -MMD -MP -c -o $@ $<

clean:
	rm -rf bin

-include $(wildcard bin/*/*.d)

.PHONY: sorts structures all clean
