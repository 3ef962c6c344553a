package shop.text

internal fun internalFile() = "internal file"
