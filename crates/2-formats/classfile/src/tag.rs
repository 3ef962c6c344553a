//! The numbers that tell the variants of a structure apart in a class file.

pub(crate) const MAGIC: u32 = 0xcafe_babe;

/// Constant pool entries (JVMS 4.4).
pub(crate) mod pool {
    pub(crate) const UTF8: u8 = 1;
    pub(crate) const INTEGER: u8 = 3;
    pub(crate) const FLOAT: u8 = 4;
    pub(crate) const LONG: u8 = 5;
    pub(crate) const DOUBLE: u8 = 6;
    pub(crate) const CLASS: u8 = 7;
    pub(crate) const STRING: u8 = 8;
    pub(crate) const FIELD: u8 = 9;
    pub(crate) const METHOD: u8 = 10;
    pub(crate) const INTERFACE_METHOD: u8 = 11;
    pub(crate) const NAME_AND_TYPE: u8 = 12;
    pub(crate) const METHOD_HANDLE: u8 = 15;
    pub(crate) const METHOD_TYPE: u8 = 16;
    pub(crate) const DYNAMIC: u8 = 17;
    pub(crate) const INVOKE_DYNAMIC: u8 = 18;
    pub(crate) const MODULE: u8 = 19;
    pub(crate) const PACKAGE: u8 = 20;
}

/// Method handle kinds (JVMS 5.4.3.5).
pub(crate) mod handle {
    pub(crate) const GET_FIELD: u8 = 1;
    pub(crate) const GET_STATIC: u8 = 2;
    pub(crate) const PUT_FIELD: u8 = 3;
    pub(crate) const PUT_STATIC: u8 = 4;
    pub(crate) const INVOKE_VIRTUAL: u8 = 5;
    pub(crate) const INVOKE_STATIC: u8 = 6;
    pub(crate) const INVOKE_SPECIAL: u8 = 7;
    pub(crate) const NEW: u8 = 8;
    pub(crate) const INVOKE_INTERFACE: u8 = 9;
}

/// Stack map frames (JVMS 4.7.4).
pub(crate) mod frame {
    /// Tags below this are `same` frames, and hold their distance.
    pub(crate) const ONE_ITEM: u8 = 64;
    pub(crate) const RESERVED: u8 = 128;
    pub(crate) const ONE_ITEM_EXTENDED: u8 = 247;
    /// Up to three less chops that many locals, and up to three more appends them.
    pub(crate) const SAME_EXTENDED: u8 = 251;
    pub(crate) const FULL: u8 = 255;
}

/// The types in a frame (JVMS 4.7.4).
pub(crate) mod item {
    pub(crate) const TOP: u8 = 0;
    pub(crate) const INTEGER: u8 = 1;
    pub(crate) const FLOAT: u8 = 2;
    pub(crate) const DOUBLE: u8 = 3;
    pub(crate) const LONG: u8 = 4;
    pub(crate) const NULL: u8 = 5;
    pub(crate) const UNINITIALIZED_THIS: u8 = 6;
    pub(crate) const OBJECT: u8 = 7;
    pub(crate) const UNINITIALIZED: u8 = 8;
}
