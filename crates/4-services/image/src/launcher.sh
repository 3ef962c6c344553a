#!/bin/sh
# Starts the program on the runtime beside it. JAVA_OPTS holds more options for the JVM.
name=@NAME@
self=$0
while [ -h "$self" ]; do
    target=$(readlink -- "$self")
    case $target in /*) self=$target ;; *) case $self in */*) self=${self%/*}/$target ;; *) self=$target ;; esac ;; esac
done
case $self in */*) ;; *) self=./$self ;; esac
home=$(CDPATH='' cd -P -- "${self%/*}/.." && pwd) || exit
jar=$home/lib/$name.jar
archive=$home/lib/$name.jsa
# The JVM rejects the program's archive if the jar has another date, or on older JDKs another place. It would then go
# without any, and not use the runtime's own.
if [ -f "$archive" ] && [ ! "$jar" -nt "$archive" ] && [ ! "$jar" -ot "$archive" ]@PLACE@; then
    set -- "-XX:SharedArchiveFile=$archive" '-Xlog:cds*=off' -jar "$jar" "$@"
else
    set -- -jar "$jar" "$@"
fi
set -f
exec "$home/runtime/bin/java" $JAVA_OPTS "$@"
