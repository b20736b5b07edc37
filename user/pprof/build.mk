# SPDX-License-Identifier: GPL-2.0
pprof-message := $(USER_BUILD)/pprof/profile.pb-c
user-generated += $(pprof-message).h
user-objects += $(pprof-message).o

$(pprof-message).c $(pprof-message).h &: user/pprof/profile.proto | libraries
	@mkdir -p $(@D)
	protoc-c -Iuser --c_out=$(USER_BUILD) $<

$(pprof-message).o: $(pprof-message).c
	$(CC) $(USER_FLAGS) $(CPPFLAGS) $(CFLAGS) -c $< -o $@
