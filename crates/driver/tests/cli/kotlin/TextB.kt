@file:JvmName("Text")
@file:JvmMultifileClass

package shop.text

internal fun internalPart() = "internal part"
