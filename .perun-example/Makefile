CFLAGS ?= -O2 -g -std=c11 -Wall -Wextra

SORTS := bin/quick bin/merge bin/heap

all: $(SORTS)

$(SORTS): bin/%: bin/sorts/%.o bin/sorts/main.o
	$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $^ $(LDLIBS)

bin/%.o: %.c Makefile
	@mkdir -p $(@D)
	$(CC) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c -o $@ $<

clean:
	rm -rf bin

-include $(wildcard bin/*/*.d)

.PHONY: all clean
