#!/bin/sh
# Starts the program on the runtime beside it. JAVA_OPTS holds more options for the JVM.
# Setting a variable that the user has exported changes it for the program too, so ours have a prefix.
jarpress_name=@NAME@
jarpress_self=$0
while [ -h "$jarpress_self" ]; do
    jarpress_target=$(readlink -- "$jarpress_self")
    case $jarpress_self in */*) ;; *) jarpress_self=./$jarpress_self ;; esac
    case $jarpress_target in
        /*) jarpress_self=$jarpress_target ;;
        *) jarpress_self=${jarpress_self%/*}/$jarpress_target ;;
    esac
done
case $jarpress_self in */*) ;; *) jarpress_self=./$jarpress_self ;; esac
jarpress_home=$(CDPATH='' cd -P -- "${jarpress_self%/*}/.." && pwd) || exit
jarpress_jar=$jarpress_home/lib/$jarpress_name.jar
jarpress_archive=$jarpress_home/lib/$jarpress_name.jsa
# The JVM rejects the program's archive if the jar has another date, or on older JDKs another place. It would then go
# without any, and not use the runtime's own.
if [ -f "$jarpress_archive" ] && [ ! "$jarpress_jar" -nt "$jarpress_archive" ] &&
    [ ! "$jarpress_jar" -ot "$jarpress_archive" ]@PLACE@; then
    set -- "-XX:SharedArchiveFile=$jarpress_archive" '-Xlog:cds*=off' -jar "$jarpress_jar" "$@"
else
    set -- -jar "$jarpress_jar" "$@"
fi
set -f
exec "$jarpress_home/runtime/bin/java" $JAVA_OPTS "$@"
