; !(a < b) after inlining.
(Function negated_flag ((a int) (b int)) int
  (LetCont
    (Join less () (InvokeContinuation test 1))
    (Join other () (InvokeContinuation test 0))
    (Join test ((flag int))
      (LetPrim negated (Xor int flag 1))
      (LetCont (Join yes () (InvokeContinuation return a)) (Join no () (InvokeContinuation return b)))
      (Branch Ne negated 0 yes no)))
  (Branch Lt a b less other))

(Function null_or_new ((n int)) java/lang/Object
  (LetCont
    (Join none () (InvokeContinuation test null))
    (Join some () (LetPrim array (NewArray [I 1 n)) (InvokeContinuation test array))
    (Join test ((x [I))
      (LetCont (Join absent () (InvokeContinuation return "none")) (Join present () (InvokeContinuation return x)))
      (Branch Eq x null absent present)))
  (Branch Lt n 0 none some))

; One jump is not constant, so the switch stays for it.
(Function some_jumps ((a int) (b int)) int
  (LetCont
    (Join known () (InvokeContinuation test 2))
    (Join unknown () (InvokeContinuation test b))
    (Join test ((key int))
      (LetCont
        (Join one () (InvokeContinuation return 10))
        (Join two () (InvokeContinuation return 20))
        (Join other () (InvokeContinuation return key)))
      (Switch key (1 one) (2 two) other)))
  (Branch Lt a 0 known unknown))

;; Expected
(Function negated_flag ((v0 int) (v1 int)) int
  (LetCont
    (Join k0 ()
      (InvokeContinuation return v1))
    (Join k1 ()
      (InvokeContinuation return v0)))
  (Branch Lt v0 v1 k0 k1))
(Function null_or_new ((v0 int)) java/lang/Object
  (LetCont
    (Join k0 ()
      (InvokeContinuation return "none"))
    (Join k1 ()
      (LetPrim v1 (NewArray [I 1 v0))
      (InvokeContinuation return v1)))
  (Branch Lt v0 0 k0 k1))
(Function some_jumps ((v0 int) (v1 int)) int
  (LetCont
    (Join k0 ()
      (LetCont
        (Join k2 ()
          (InvokeContinuation return 10))
        (Join k3 ()
          (InvokeContinuation return v1)))
      (Switch v1 (1 k2) (2 k1) k3))
    (Join k1 ()
      (InvokeContinuation return 20)))
  (Branch Lt v0 0 k1 k0))
