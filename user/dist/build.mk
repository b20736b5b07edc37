# SPDX-License-Identifier: GPL-2.0
# Installing and packaging. Each install-PART target can be used alone.

VERSION := $(shell sed -n 's/.*define CQS_VERSION "\(.*\)"/\1/p' kmod/uapi/cqscope.h)
PREFIX ?= /usr/local
# Not under PREFIX: modprobe and dkms look nowhere else.
module-release = $(or $(RELEASE),$(shell uname -r))
module-file = $(DESTDIR)/lib/modules/$(module-release)/updates/cqscope.ko
dkms-folder = $(DESTDIR)/usr/src/cqscope-$(VERSION)
share = $(DESTDIR)$(PREFIX)/share
# The command looks for its library in ../lib/cqscope, so this is lib on every architecture.
library-folder = $(DESTDIR)$(PREFIX)/lib/cqscope
unit-file = $(DESTDIR)$(PREFIX)/lib/systemd/system/cqscope-save.service
# Only bash expands the tilde in PREFIX=~/x, and the quotes below would keep it.
override PREFIX := $(if $(filter ~/%,$(firstword $(PREFIX))),$(PREFIX:~/%=$(HOME)/%),$(PREFIX))

# Whoever gives DESTDIR runs depmod on the machine that gets the files.
depmod = $(if $(DESTDIR),,PATH=$$PATH:/sbin depmod $(module-release);)

# $(call install-tree,FILES,FOLDER): the files keep their paths.
install-tree = for file in $(1); do install -Dm 644 $$file "$(2)/$$file" || exit; done

.PHONY: man install install-command install-module install-dkms uninstall deb
man: $(BUILD)/cqscope.8

$(BUILD)/cqscope.8: user/dist/cqscope.8.in user/dist/manpage $(BUILD)/cqscope
	user/dist/manpage $(BUILD)/cqscope <$< >$@

install: install-command install-module

install-command: command man
	install -D $(BUILD)/cqscope "$(DESTDIR)$(PREFIX)/bin/cqscope"
	install -Dm 644 -t "$(library-folder)" $(BUILD)/libcqscope-preload.so
	install -Dm 644 $(BUILD)/cqscope.8 "$(share)/man/man8/cqscope.8"
	install -Dm 644 user/dist/completion.bash "$(share)/bash-completion/completions/cqscope"
	install -Dm 644 -t "$(share)/cqscope" user/dist/alerts.yml
	install -Dm 644 -t "$(DESTDIR)$(PREFIX)/include/cqscope" kmod/uapi/count_hints.h kmod/uapi/hint_site.h
	sed 's|@PREFIX@|$(PREFIX)|' user/dist/cqscope-save.service.in | install -Dm 644 /dev/stdin "$(unit-file)"
	$(call install-tree,$(wildcard *.md Documentation/*.*),$(share)/doc/cqscope)

install-module: module
	install -Dm 644 $(BUILD)/cqscope.ko "$(module-file)"
	$(depmod)

install-dkms:
	rm -rf "$(dkms-folder)"
	$(call install-tree,Kbuild $$(find kmod -name '*.[ch]' -o -name '*.mk'),$(dkms-folder))
	sed 's/@VERSION@/$(VERSION)/' user/dist/dkms.conf.in >"$(dkms-folder)/dkms.conf"

uninstall:
	rm -f "$(DESTDIR)$(PREFIX)/bin/cqscope" "$(share)/man/man8/cqscope.8" \
		"$(share)/bash-completion/completions/cqscope" "$(unit-file)"
	rm -rf "$(library-folder)" "$(share)/cqscope" "$(share)/doc/cqscope" \
		"$(DESTDIR)$(PREFIX)/include/cqscope"
	if test -e "$(module-file)"; then rm "$(module-file)" || exit; $(depmod) fi

deb:
	@user/dist/deb $(VERSION) build/deb
