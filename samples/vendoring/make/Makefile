# make && ./show
MIC ?= mic
CFLAGS ?= -std=c99 -O2 -Wall -Wextra

show: main.o settings.o
	$(CC) $(LDFLAGS) $^ -o $@

main.o settings.o: settings.h

# mic leaves an unchanged output alone, so an edit that keeps the interface does not rebuild main.o.
settings.c: ../settings.mi
	$(MIC) --library $< -o $@ --depfile settings.d
	@touch $@

settings.h: settings.c ;

-include settings.d
