# What goes into users' programs: the runtime, and the headers in include/.
