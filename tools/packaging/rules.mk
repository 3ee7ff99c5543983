# Installing and packaging; included by the Makefile.

PREFIX ?= /usr/local
VERSION := $(shell sed -n 's/.*kVersion = "mic \(.*\)";/\1/p' compiler/driver/options.cpp)
SHARE = $(DESTDIR)$(PREFIX)/share
PACKAGE := $(BUILD)/package

.PHONY: install uninstall dist deb

$(BUILD)/mic.1: tools/packaging/manual $(BUILD)/mic
	tools/packaging/manual $(BUILD)/mic > $@

install: $(BUILD)/mic $(BUILD)/mic.1
	install -D -s $(BUILD)/mic '$(DESTDIR)$(PREFIX)/bin/mic'
	install -D -m 644 $(BUILD)/mic.1 '$(SHARE)/man/man1/mic.1'
	install -D -m 644 tools/packaging/completion.bash '$(SHARE)/bash-completion/completions/mic'
	install -D -m 644 -t '$(SHARE)/mic/editor' tools/packaging/editor/*
	install -D -m 644 -t '$(SHARE)/doc/mic' README.md CHANGELOG.md LICENSE
	find docs samples -type f -exec install -D -m 644 {} '$(SHARE)/doc/mic/{}' ';'

uninstall:
	rm -f '$(DESTDIR)$(PREFIX)/bin/mic' '$(SHARE)/man/man1/mic.1' '$(SHARE)/bash-completion/completions/mic'
	rm -rf '$(SHARE)/mic' '$(SHARE)/doc/mic'

# Of the last commit.
dist:
	@mkdir -p $(BUILD)
	git archive --prefix=mic-$(VERSION)/ -o $(BUILD)/mic-$(VERSION).tar.gz HEAD

deb: override DESTDIR = $(PACKAGE)
deb: override PREFIX = /usr
deb: install
	gzip -9nf $(PACKAGE)/usr/share/man/man1/mic.1
	install -m 644 LICENSE $(PACKAGE)/usr/share/doc/mic/copyright
	install -d -m 755 $(PACKAGE) $(PACKAGE)/DEBIAN
	sed "s/@VERSION@/$(VERSION)/; s/@ARCHITECTURE@/$$(dpkg --print-architecture)/" tools/packaging/control \
	  | sed "s/@LIBC@/$$(getconf GNU_LIBC_VERSION | cut -d ' ' -f 2)/" > $(PACKAGE)/DEBIAN/control
	dpkg-deb -Zgzip --root-owner-group --build $(PACKAGE) $(BUILD)
	rm -r $(PACKAGE)
