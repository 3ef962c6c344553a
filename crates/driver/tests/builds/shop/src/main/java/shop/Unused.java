package shop;

class Unused {}
