; class Main {
;     static boolean never; static int counter;
;     static int seven() { return 7; }
;     public static void main(String[] args) {
;         counter += seven() + unwritten_field_is_false() + written_field_is_unknown() + result_is_known();
;         counter += test_is_decided_by_an_earlier_one(counter) + checked_value_is_not_null(args) + (never ? 1 : 0);
;     }
;     static int unwritten_field_is_false() { return 0; }
;     static int written_field_is_unknown() { return 0; }
;     static int result_is_known() { return 0; }
;     static int test_is_decided_by_an_earlier_one(int n) { return 0; }
;     static int checked_value_is_not_null(String[] words) { return 0; }
; }

(Function unwritten_field_is_false () int
  (LetPrim flag (GetStatic Main never boolean))
  (LetCont (Join yes () (InvokeContinuation return 1)) (Join no () (InvokeContinuation return 2)))
  (Branch Ne flag 0 yes no))

(Function written_field_is_unknown () int
  (LetPrim count (GetStatic Main counter int))
  (InvokeContinuation return count))

(Function result_is_known () int
  (LetPrim seven (InvokeStatic Main seven "()I"))
  (InvokeContinuation return seven))

(Function test_is_decided_by_an_earlier_one ((n int)) int
  (LetCont
    (Join large ()
      (LetCont (Join positive () (InvokeContinuation return n)) (Join impossible () (InvokeContinuation return -1)))
      (Branch Gt n 0 positive impossible))
    (Join small () (InvokeContinuation return 0)))
  (Branch Gt n 10 large small))

(Function checked_value_is_not_null ((words [Ljava/lang/String;)) int
  (LetPrim length (ArrayLength words))
  (LetCont (Join absent () (InvokeContinuation return -1)) (Join present () (InvokeContinuation return length)))
  (Branch Eq words null absent present))

;; Expected
(Function unwritten_field_is_false () int
  (InvokeContinuation return 2))
; written_field_is_unknown is unchanged
(Function result_is_known () int
  (InvokeContinuation return 7))
(Function test_is_decided_by_an_earlier_one ((v0 int)) int
  (LetCont
    (Join k0 ()
      (InvokeContinuation return v0))
    (Join k1 ()
      (InvokeContinuation return 0)))
  (Branch Gt v0 10 k0 k1))
(Function checked_value_is_not_null ((v0 [Ljava/lang/String;)) int
  (LetPrim v1 (ArrayLength v0))
  (InvokeContinuation return v1))
