-- What are the fifty questions that users ask most, and did each become a case?
SELECT text, count, disliked, case_id, status
FROM questions LEFT JOIN cases USING (question_id)
ORDER BY weight DESC, text
LIMIT 50
